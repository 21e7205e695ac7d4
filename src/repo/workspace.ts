// The folders that commands run in. They are reused, since checking one costs far less than writing a new one.
// Calls that are made for every file are synchronous, which halves their cost.
import { isUtf8 } from 'node:buffer';
import { type BigIntStats, chmodSync, lstatSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { mkdtemp, realpath, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { BlobCache } from './blob-cache.js';
import { isInUse, listProcesses } from './open-files.js';
import type { Snapshot } from './snapshot.js';
import { unpack } from './unpack.js';

const OWNER_ACCESS = 0o700;

async function makeTempFolder(): Promise<string> {
  return realpath(await mkdtemp(join(tmpdir(), 'bleedcheck-arm-')));
}

/** A command may write names that are not UTF-8, which a string cannot hold. */
function joinBytes(folder: Buffer | string, name: Buffer): Buffer {
  return Buffer.concat([Buffer.from(folder), Buffer.from('/'), name]);
}

function makeFoldersWritable(path: Buffer): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return;
  if ((stats.mode & OWNER_ACCESS) !== OWNER_ACCESS) chmodSync(path, OWNER_ACCESS);
  for (const name of readdirSync(path, 'buffer')) makeFoldersWritable(joinBytes(path, name));
}

/** Deletes read-only folders too, and never follows a symlink. */
async function removeTree(path: Buffer): Promise<void> {
  try {
    makeFoldersWritable(path);
  } catch {
    // The rest can still be deleted, and `rm` reports what cannot.
  }
  await rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** A folder's size and times are left out, since they change with its entries, which are compared one by one. */
function formatMetadata(stats: BigIntStats): string {
  const { dev, ino, mode, uid, gid, nlink, size, mtimeNs, ctimeNs } = stats;
  return [dev, ino, mode, uid, gid, ...(stats.isDirectory() ? [] : [nlink, size, mtimeNs, ctimeNs])].join();
}

/** One copy of a snapshot. Paths inside it are relative, and the empty path is the copy itself. */
class Workspace {
  /** Each entry's metadata from when it was written. */
  private metadata = new Map<string, string>();

  constructor(
    public folder: string,
    private readonly blobs: BlobCache,
  ) {}

  /** Writes the files that the folder lacks. */
  async fill(): Promise<void> {
    await unpack(this.blobs.snapshot, this.folder, this.metadata);
    this.record('');
  }

  /** Undoes a command's changes. Returns false if a process that it left behind could still write here. */
  async restore(olderProcesses: ReadonlySet<string>): Promise<boolean> {
    if (!this.isUnchanged('')) return false;
    await this.move();
    if (isInUse(this.folder, olderProcesses)) return false;
    const kept = new Set(['']);
    await this.removeChanges('', kept);
    this.metadata = new Map([...this.metadata].filter(([path]) => kept.has(path)));
    await this.fill();
    return true;
  }

  async remove(): Promise<void> {
    await removeTree(Buffer.from(this.folder)).catch(() => undefined);
  }

  /** Renames the folder, so that paths kept from an earlier run stop working. */
  private async move(): Promise<void> {
    const target = await makeTempFolder();
    try {
      await rename(this.folder, target);
    } catch (error) {
      await removeTree(Buffer.from(target));
      throw error;
    }
    this.folder = target;
  }

  private record(path: string, isFolder = true): void {
    const file = join(this.folder, path);
    if (!this.metadata.has(path)) this.metadata.set(path, formatMetadata(lstatSync(file, { bigint: true })));
    if (!isFolder) return;
    for (const entry of readdirSync(file, { withFileTypes: true })) {
      this.record(posix.join(path, entry.name), entry.isDirectory());
    }
  }

  /**
   * Content is compared too: times are coarse, and on some file systems a write to a mapped file sets none.
   * A symlink always counts as changed, since it is as quick to make as to compare.
   */
  private isUnchanged(path: string): boolean {
    const file = join(this.folder, path);
    const stats = lstatSync(file, { bigint: true });
    if (formatMetadata(stats) !== this.metadata.get(path)) return false;
    if (stats.isDirectory()) return true;
    return stats.isFile() && this.blobs.matches(path, readFileSync(file));
  }

  private async removeChanges(parent: string, kept: Set<string>): Promise<void> {
    const folder = join(this.folder, parent);
    for (const name of readdirSync(folder, 'buffer')) {
      const path = posix.join(parent, name.toString());
      if (isUtf8(name) && this.isUnchanged(path)) {
        kept.add(path);
        if (!this.blobs.snapshot.files.has(path)) await this.removeChanges(path, kept);
      } else {
        await removeTree(joinBytes(folder, name));
      }
    }
    utimesSync(folder, new Date(), new Date());
    // Yields, so that the output of running commands can be read.
    await setImmediate();
  }
}

export type { Workspace };

/** A pool of clean copies of one snapshot. Each is used by one run at a time. */
export class WorkspacePool {
  private readonly blobs: BlobCache;
  /** Processes that predate every run. Undefined where processes cannot be inspected: no folder is then reused. */
  private readonly olderProcesses = listProcesses();
  private readonly idle: Workspace[] = [];
  /** Runs acquire one at a time. A folder is often released during the wait, which saves writing a new one. */
  private readonly oneAtATime = pLimit(1);

  constructor(snapshot: Snapshot) {
    this.blobs = new BlobCache(snapshot);
  }

  /** Undefined if the signal aborted before this run's turn came. */
  acquire(signal: AbortSignal): Promise<Workspace | undefined> {
    return this.oneAtATime(async () => (signal.aborted ? undefined : ((await this.reuse()) ?? this.create())));
  }

  async release(workspace: Workspace): Promise<void> {
    if (this.olderProcesses) this.idle.push(workspace);
    else await workspace.remove();
  }

  /** Every workspace must have been released. */
  async close(): Promise<void> {
    this.blobs.close();
    await Promise.all(this.idle.splice(0).map((workspace) => workspace.remove()));
  }

  private async reuse(): Promise<Workspace | undefined> {
    const workspace = this.idle.pop();
    if (!workspace || !this.olderProcesses) return undefined;
    if (await workspace.restore(this.olderProcesses).catch(() => false)) return workspace;
    await workspace.remove();
    return undefined;
  }

  private async create(): Promise<Workspace> {
    const workspace = new Workspace(await makeTempFolder(), this.blobs);
    try {
      await workspace.fill();
      return workspace;
    } catch (error) {
      await workspace.remove();
      throw error;
    }
  }
}
