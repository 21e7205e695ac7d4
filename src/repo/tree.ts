import { getOrCreate } from '../collections.js';
import { type Blob, lazyBlob } from './snapshot.js';

const SYMLINK_MODE = '120000';
const SUBMODULE_MODE = '160000';
const EXECUTABLE_MODE = '100755';

/** A file as git lists it. */
export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
}

/** Turns listings into blobs. A file that two commits share is one blob, so it is read and parsed once. */
export class TreeFiles {
  private readonly blobs = new Map<string, Blob>();

  /** @param read its `limited` is true when the size limits apply */
  constructor(private readonly read: (id: string, path: string, limited: boolean) => Promise<Uint8Array>) {}

  of(entries: readonly TreeEntry[]): Map<string, Blob> {
    const files = new Map<string, Blob>();
    for (const { path, mode, id } of entries) {
      if (mode === SUBMODULE_MODE) continue;
      const kind = { id: `${mode}:${id}`, symlink: mode === SYMLINK_MODE, executable: mode === EXECUTABLE_MODE };
      const create = (): Blob => lazyBlob(kind, (limited) => this.read(id, path, limited));
      files.set(path, getOrCreate(this.blobs, kind.id, create));
    }
    return files;
  }
}
