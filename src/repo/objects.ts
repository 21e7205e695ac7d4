import { present, UserError } from '../errors.js';
import type { Git } from './git.js';
import { type Blob, lazyBlob, MAX_FILE_BYTES, type Snapshot, tooLarge } from './snapshot.js';

const SYMLINK_MODE = '120000';
const SUBMODULE_MODE = '160000';

interface Batch {
  paths: Map<string, string>;
  contents: Promise<Map<string, Buffer>>;
}

/** Reads files from git's object store. Reads that are asked for together share one git process. */
export class GitObjects {
  private readonly blobs = new Map<string, Blob>();
  private batch: Batch | undefined;

  constructor(readonly git: Git) {}

  async snapshot(commit: string): Promise<Snapshot> {
    return { commit, files: this.files(await this.git.entries(['ls-tree', '-r', '-z', '--full-tree', commit])) };
  }

  /** Turns the entries of `ls-tree` or `ls-files --stage` into blobs. */
  files(entries: readonly string[]): Map<string, Blob> {
    const files = new Map<string, Blob>();
    for (const entry of entries) {
      const [, mode, id = '', path = ''] = /^(\d+) (?:blob |commit )?(\w+)[^\t]*\t(.*)$/s.exec(entry) ?? [];
      if (mode === SUBMODULE_MODE) continue;
      const symlink = mode === SYMLINK_MODE;
      const key = symlink ? `link:${id}` : id;
      const blob = this.blobs.get(key) ?? lazyBlob(key, symlink, () => this.read(id, path));
      this.blobs.set(key, blob);
      files.set(path, blob);
    }
    return files;
  }

  private async read(id: string, path: string): Promise<Buffer> {
    this.batch ??= this.startBatch();
    this.batch.paths.set(id, path);
    return present((await this.batch.contents).get(id));
  }

  private startBatch(): Batch {
    const paths = new Map<string, string>();
    const contents = new Promise(setImmediate).then(() => {
      this.batch = undefined;
      return this.readAll(paths);
    });
    return { paths, contents };
  }

  private async readAll(paths: ReadonlyMap<string, string>): Promise<Map<string, Buffer>> {
    const input = `${[...paths.keys()].join('\n')}\n`;
    const headers = (await this.git.output(['cat-file', '--batch-check'], input)).toString().trimEnd().split('\n');
    const objects = headers.map((header) => {
      const [id = '', type, size] = header.split(' ');
      const path = paths.get(id) ?? id;
      if (type !== 'blob') throw new UserError(`${path}: git does not have this file's content. Fetch it first.`);
      if (Number(size) > MAX_FILE_BYTES) throw tooLarge(path, Number(size));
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
