// Which files make up each of a plugin's evals.
import { posix } from 'node:path';

const GRADER = /(^|\/)graders\/[^/]+\.md$/;
const MOCK = /(^|\/)mocks\/[^/]+\/[^/]+\.md$/;

export interface EvalFolder {
  folder: string;
  /** The path of its `case.yaml`. */
  settings?: string;
  /** The path of its `prompt.md`. */
  prompt?: string;
  graders: string[];
}

export function isMock(path: string): boolean {
  return MOCK.test(path) && !GRADER.test(path) && posix.basename(path) !== 'prompt.md';
}

export function groupByFolder(paths: Iterable<string>): Map<string, EvalFolder> {
  const folders = new Map<string, EvalFolder>();
  const open = (folder: string): EvalFolder => {
    const found = folders.get(folder) ?? { folder, graders: [] };
    folders.set(folder, found);
    return found;
  };
  for (const path of paths) {
    const folder = posix.dirname(path);
    if (GRADER.test(path)) open(posix.dirname(folder)).graders.push(path);
    else if (/(^|\/)case\.ya?ml$/.test(path)) open(folder).settings = path;
    else if (posix.basename(path) === 'prompt.md') open(folder).prompt = path;
  }
  return folders;
}

/** A `prompt.md` by itself could be any text file. */
function isComplete({ settings, prompt, graders }: EvalFolder): boolean {
  return settings !== undefined || (prompt !== undefined && graders.length > 0);
}

/** The nearest eval that has this file or folder inside it. */
export function findOwner(path: string, folders: ReadonlyMap<string, EvalFolder>): EvalFolder | undefined {
  const parent = posix.dirname(path);
  if (parent === path) return undefined;
  const found = folders.get(parent);
  return found && isComplete(found) ? found : findOwner(parent, folders);
}

/** Whether a file could be an eval's `history_file`. Other JSON Lines further down are fixtures, and may be large. */
function mayBeHistory(path: string, folders: ReadonlyMap<string, EvalFolder>): boolean {
  const owner = path.endsWith('.jsonl') ? findOwner(path, folders) : undefined;
  return (
    owner?.settings !== undefined && /^[^/]+$|history|transcript|session/i.test(posix.relative(owner.folder, path))
  );
}

/**
 * The files among these that make plugin evals. It is empty when they are something else.
 * @param all the repository's files, in which the rest of each eval is found when `paths` has only a part of it
 */
export function pluginEvalFiles(paths: readonly string[], all: Iterable<string> = paths): string[] {
  const named = groupByFolder(paths);
  if (named.size === 0) return [];
  const known = [...new Set([...paths, ...all])].sort();
  const folders = new Map([...groupByFolder(known)].filter(([folder]) => named.has(folder)));
  const evals = [...folders.values()].filter(isComplete);
  // A skill's `evals.json` is read when the folder's only sign of plugin evals is a `case.yaml`, which may be a fixture.
  const ofSkill = paths.find((path) => posix.basename(path) === 'evals.json');
  const isSkill = ofSkill !== undefined && paths.every((path) => path.startsWith(ofSkill.replace(/evals\.json$/, '')));
  if (!evals.some(({ graders }) => !isSkill || graders.length > 0)) return [];
  return [
    ...[...folders.values()].flatMap(({ settings = [], prompt = [], graders }) => [settings, prompt, graders].flat()),
    ...known.filter((path) => mayBeHistory(path, folders)),
    ...paths.filter((path) => isMock(path) || (isSkill && path === ofSkill)),
  ];
}
