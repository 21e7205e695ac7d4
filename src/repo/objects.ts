import { present, UserError } from '../errors.js';
import type { Git } from './git.js';
import { type Blob, MAX_FILE_BYTES, type Snapshot, tooLarge } from './snapshot.js';
import { TreeFiles } from './tree.js';

/** The most text that is read at once. */
const MAX_TEXT_BYTES = 256 * 2 ** 20;

interface Wanted {
  path: string;
  limited: boolean;
}

interface Batch {
  wanted: Map<string, Wanted>;
  contents: Promise<Map<string, Buffer>>;
}

/** Reads files from git's object store. Reads that are asked for together share one git process. */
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

  private async read(id: string, wanted: Wanted): Promise<Buffer> {
    this.batch ??= this.startBatch();
    if (!this.batch.wanted.get(id)?.limited) this.batch.wanted.set(id, wanted);
    return present((await this.batch.contents).get(id));
  }

  private startBatch(): Batch {
    const wanted = new Map<string, Wanted>();
    const contents = new Promise(setImmediate).then(() => {
      this.batch = undefined;
      return this.readAll(wanted);
    });
    return { wanted, contents };
  }

  private async readAll(wanted: ReadonlyMap<string, Wanted>): Promise<Map<string, Buffer>> {
    const input = `${[...wanted.keys()].join('\n')}\n`;
    const headers = (await this.git.output(['cat-file', '--batch-check'], input)).toString().trimEnd().split('\n');
    let textBytes = 0;
    const objects = headers.map((header) => {
      const [id = '', type, size] = header.split(' ');
      const { path, limited } = present(wanted.get(id));
      if (type !== 'blob') throw new UserError(`${path}: git does not have this file's content. Fetch it first.`);
      if (limited && Number(size) > MAX_FILE_BYTES) throw tooLarge(path, Number(size));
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
