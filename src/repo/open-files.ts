// Finds processes that outlive a command, such as a daemon, which leaves the process group and so is not killed.
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** The ids of all running processes, or undefined on a system that does not show their open files in `/proc`. */
export function listProcesses(): Set<string> | undefined {
  if (process.platform !== 'linux' || !existsSync('/proc/self/fd')) return undefined;
  return new Set(readdirSync('/proc').filter((name) => /^\d+$/.test(name)));
}

/** A process may end or close a file at any moment, and another user's cannot be read. */
function tryRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function usesFolder(id: string, folder: string): boolean {
  const descriptors = tryRead(() => readdirSync(`/proc/${id}/fd`)) ?? [];
  const links = ['cwd', ...descriptors.map((descriptor) => `fd/${descriptor}`)];
  return (
    links.some((link) => tryRead(() => readlinkSync(`/proc/${id}/${link}`))?.startsWith(folder)) ||
    tryRead(() => readFileSync(`/proc/${id}/maps`).includes(folder)) === true
  );
}

/** Whether any process but the ignored ones works in this folder, or has one of its files open or mapped. */
export function isInUse(folder: string, ignored: ReadonlySet<string>): boolean {
  const seen = new Set(ignored);
  // A process may fork and exit before it is inspected, so the listing repeats until it shows no new process.
  for (;;) {
    const unseen = [...(listProcesses() ?? [])].filter((id) => !seen.has(id));
    if (unseen.length === 0) return false;
    if (unseen.some((id) => usesFolder(id, folder))) return true;
    for (const id of unseen) seen.add(id);
  }
}
