import { present, UserError } from '../errors.js';
import type { Git } from './git.js';
import { type Blob, MAX_FILE_BYTES, type Snapshot, tooLargeError } from './snapshot.js';
import { TreeFiles } from './tree.js';

/** The most text that is read at once. */
const MAX_TEXT_BYTES = 256 * 2 ** 20;

interface ReadRequest {
  path: string;
  limited: boolean;
}

interface Batch {
  requests: Map<string, ReadRequest>;
  contents: Promise<Map<string, Buffer>>;
}

/** Reads files from git's object store. Reads in the same tick are batched into one git process. */
export class GitObjects {
  private readonly blobs = new TreeFiles((id, path, limited) => this.read(id, { path, limited }));
  private batch: Batch | undefined;

  constructor(readonly git: Git) {}

  async snapshot(commit: string): Promise<Snapshot> {
    return { commit, files: this.files(await this.git.entries(['ls-tree', '-r', '-z', '--full-tree', commit])) };
  }

  /** Turns the entries of `ls-tree` or `ls-files --stage` into blobs. */
  files(entries: readonly string[]): Map<string, Blob> {
    return this.blobs.of(
      entries.map((entry) => {
        const [, mode = '', id = '', path = ''] = /^(\d+) (?:blob |commit )?(\w+)[^\t]*\t(.*)$/s.exec(entry) ?? [];
        return { path, mode, id };
      }),
    );
  }

  private async read(id: string, request: ReadRequest): Promise<Buffer> {
    this.batch ??= this.startBatch();
    if (!this.batch.requests.get(id)?.limited) this.batch.requests.set(id, request);
    return present((await this.batch.contents).get(id));
  }

  private startBatch(): Batch {
    const requests = new Map<string, ReadRequest>();
    const contents = new Promise(setImmediate).then(() => {
      this.batch = undefined;
      return this.readAll(requests);
    });
    return { requests, contents };
  }

  private async readAll(requests: ReadonlyMap<string, ReadRequest>): Promise<Map<string, Buffer>> {
    const input = `${[...requests.keys()].join('\n')}\n`;
    const headers = (await this.git.output(['cat-file', '--batch-check'], input)).toString().trimEnd().split('\n');
    let textBytes = 0;
    const objects = headers.map((header) => {
      const [id = '', type, size] = header.split(' ');
      const { path, limited } = present(requests.get(id));
      if (type !== 'blob') throw new UserError(`${path}: git does not have this file's content. Fetch it first.`);
      if (limited && Number(size) > MAX_FILE_BYTES) throw tooLargeError(path, Number(size));
      if (limited && (textBytes += Number(size)) > MAX_TEXT_BYTES) {
        throw new UserError(`The modules hold over ${MAX_TEXT_BYTES / 2 ** 20} MiB in all. Narrow "modules".`);
      }
      return { id, header, size: Number(size) };
    });
    // Each object comes as its header line, its content and a newline.
    const output = await this.git.output(['cat-file', '--batch'], input);
    const contents = new Map<string, Buffer>();
    let offset = 0;
    for (const { id, header, size } of objects) {
      offset += header.length + 1;
      contents.set(id, output.subarray(offset, offset + size));
      offset += size + 1;
    }
    return contents;
  }
}
