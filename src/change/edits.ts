// The modules that a change edits, those that other modules pull in included.
import { filesRead, modulePatterns } from '../arms/module-files.js';
import { type Config, hasDefaultModules } from '../config/schema.js';
import { type Edit, findEdits, listSides } from '../modules/edits.js';
import { canBePulledIn } from '../modules/file-kinds.js';
import { createMatcher, findModules } from '../modules/find.js';
import { followReferences } from '../modules/references.js';
import { changedPaths, type Snapshot } from '../repo/snapshot.js';

export interface FoundEdits {
  edits: Edit[];
  /** For each changed file that a module tells the agent to read: those modules. */
  owners: ReadonlyMap<string, readonly string[]>;
}

/** Whether a `!pattern` under `modules` matches. */
export function createExcluder({ modules }: Config): (path: string) => boolean {
  return createMatcher(modules.flatMap((pattern) => (pattern.startsWith('!') ? pattern.slice(1) : [])));
}

/** The modules from which the references lead to a file. */
function findOwners(path: string, referrers: ReadonlyMap<string, string[]>, modules: ReadonlySet<string>): string[] {
  const above = new Set(referrers.get(path));
  for (const referrer of above) for (const next of referrers.get(referrer) ?? []) above.add(next);
  return [...above].filter((referrer) => referrer !== path && modules.has(referrer));
}

export async function findChangedModules(base: Snapshot, head: Snapshot, config: Config): Promise<FoundEdits> {
  const [patterns, read] = [modulePatterns(config), await filesRead(config, base, head)];
  const candidates = changedPaths(base, head).filter(canBePulledIn);
  const [owners, modules] = [new Map<string, string[]>(), new Set<string>()];
  for (const snapshot of candidates.length > 0 ? [base, head] : []) {
    const own = new Set((await findModules(snapshot, patterns, read)).map(({ path }) => path));
    const referrers = await followReferences(snapshot, [...own]);
    for (const path of own) modules.add(path);
    for (const path of candidates.filter((each) => referrers.has(each)))
      owners.set(path, [...new Set([...(owners.get(path) ?? []), ...findOwners(path, referrers, own)])]);
  }
  const isExcluded = createExcluder(config);
  const pulledIn = hasDefaultModules(config) ? [...owners.keys()].filter((path) => !isExcluded(path)) : [];
  const edits = (await findEdits(base, head, patterns, [...read, ...pulledIn])).map((edit): Edit => {
    const paths = listSides(edit).map(({ path }) => path);
    const own = [...new Set(paths.flatMap((path) => owners.get(path) ?? []))];
    return own.length === 0 ? edit : { ...edit, owners: own, pulledIn: !paths.some((path) => modules.has(path)) };
  });
  return { edits, owners };
}
