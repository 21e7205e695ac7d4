import { UserError } from '../errors.js';
import { decodeText } from './text.js';

/** Far above any context window, and small enough to diff and parse in seconds. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

export interface Blob {
  /** Equal ids mean equal content. */
  id: string;
  /** The content of a symlink is its target. */
  symlink: boolean;
  text: () => Promise<string>;
}

/** The files at one commit, by their path from the repository's root. */
export interface Snapshot {
  /** Null for the work tree and for an arm. */
  commit: string | null;
  files: ReadonlyMap<string, Blob>;
}

/** A blob that is read when first asked for, and only once. */
export function lazyBlob(id: string, symlink: boolean, read: () => Promise<Uint8Array>): Blob {
  let text: Promise<string> | undefined;
  return { id, symlink, text: () => (text ??= read().then(decodeText)) };
}

export function textBlob(text: string, symlink = false): Blob {
  return { id: `text:${text}`, symlink, text: () => Promise.resolve(text) };
}

export function tooLarge(path: string, bytes: number): UserError {
  const size = (bytes / 2 ** 20).toFixed(1);
  return new UserError(`${path}: ${size} MiB is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB a file. Split it.`);
}

/** A copy of a snapshot with some files replaced, or removed where the blob is undefined. */
export function overlay(snapshot: Snapshot, changes: Iterable<readonly [string, Blob | undefined]>): Snapshot {
  const files = new Map(snapshot.files);
  for (const [path, blob] of changes) {
    if (blob) files.set(path, blob);
    else files.delete(path);
  }
  return { commit: null, files };
}
