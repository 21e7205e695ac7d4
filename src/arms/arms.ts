import { composePrompt, patternsOf, type Recipe } from '../compose/compose.js';
import type { PromptMessage } from '../compose/composition.js';
import type { Config } from '../config/schema.js';
import { suggestion, UserError } from '../errors.js';
import { type Edit, isPinned } from '../modules/edits.js';
import { findModules, isGlob, type Module } from '../modules/find.js';
import { applyHunks, type Hunk } from '../modules/hunks.js';
import type { Probe } from '../probes/probe.js';
import { fileAt } from '../repo/links.js';
import { overlay, type Snapshot, textBlob } from '../repo/snapshot.js';
import { type FileChange, reverting } from './revert.js';

export interface Comparison {
  base: Snapshot;
  head: Snapshot;
  edits: readonly Edit[];
}

/** Some of the tested edits, each with the hunks of it that are applied. */
export type Selection = ReadonlyMap<Edit, readonly Hunk[]>;

export interface Arms {
  base: PromptMessage[];
  /** The prompt at head, with the focal modules as they were at base. */
  head: PromptMessage[];
  /** Edits to the focal modules: intended, so held back. */
  focalEdits: Edit[];
  /** The non-focal edits that make the two prompts differ. */
  testedEdits: Edit[];
  /** Why there is nothing to measure, if that is so. */
  skip?: string;
  /** The base prompt with only some of the edits. */
  withOnly: (selection: Selection) => Promise<PromptMessage[]>;
}

/** A probe's focal modules are always in its prompt, whether or not the config lists them elsewhere. */
export function recipeOf({ skills, modules }: Config, probe: Pick<Probe, 'compose' | 'focal'>): Recipe {
  const compose = probe.compose === 'concat' ? probe.compose : { files: [...probe.compose.files, ...probe.focal] };
  return { compose, skills, modules: [...modules, ...probe.focal] };
}

function isNamed(module: Module | undefined, names: readonly string[]): boolean {
  return module !== undefined && [module.path, ...module.names].some((name) => names.includes(name));
}

export async function focalPaths(snapshot: Snapshot, probe: Probe): Promise<string[]> {
  const modules = await findModules(snapshot, probe.focal);
  return modules.filter((module) => isNamed(module, probe.focal)).map(({ path }) => path);
}

/** A name that no snapshot holds is a slip in the config, and would quietly measure another prompt. */
export async function requireNamedFiles(probe: Probe, snapshots: readonly Snapshot[]): Promise<void> {
  const listed = probe.compose === 'concat' ? [] : probe.compose.files.filter((pattern) => !isGlob(pattern));
  for (const path of [...probe.focal, ...listed]) {
    if ((await Promise.all(snapshots.map((snapshot) => fileAt(snapshot, path)))).some(Boolean)) continue;
    const key = probe.focal.includes(path) ? 'focal' : 'compose';
    const paths = snapshots.flatMap(({ files }) => [...files.keys()]);
    const inside = paths.find((file) => file.startsWith(path.replace(/\/?$/, '/')) && file.endsWith('.md'));
    const fix =
      (inside && ` It is a folder: name a file, such as "${inside}".`) ??
      (suggestion(path, paths) || " Give a committed file's path from the repository's root.");
    throw new UserError(`${probe.where(key)}: "${path}", in the ${key} of probe "${probe.name}", is not a file.${fix}`);
  }
}

function whySkipped(focalIsNew: boolean, edits: readonly Edit[], focalEdits: readonly Edit[]): string {
  if (edits.length === 0) return 'No module was edited.';
  if (focalIsNew) return 'Its focal modules are new, so there is no earlier behaviour to protect.';
  if (edits.length === focalEdits.length) return 'Only its focal modules were edited, and those edits are intended.';
  return 'The non-focal edits do not change its prompt.';
}

export async function buildArms({ base, head, edits }: Comparison, probe: Probe, config: Config): Promise<Arms> {
  await requireNamedFiles(probe, [base, head]);
  const recipe = recipeOf(config, probe);
  const focal = await focalPaths(base, probe);
  const names = [...probe.focal, ...focal];
  const isFocal = ({ before, after }: Edit): boolean => isNamed(before, names) || isNamed(after, names);
  const focalEdits = edits.filter(isFocal);
  const others = edits.filter((edit) => !isFocal(edit));

  // A pinned module keeps its place in the prompt when it is renamed.
  const placeOf = ({ path, before }: Edit): string =>
    before && isPinned(before, patternsOf(recipe)) ? before.path : path;
  const held = overlay(head, [
    ...focalEdits.flatMap((edit) => reverting(edit, base)),
    ...others
      .filter((edit) => placeOf(edit) !== edit.path)
      .flatMap((edit): FileChange[] => [
        [edit.path, undefined],
        [placeOf(edit), edit.after?.blob],
      ]),
  ]);

  const coLoaded =
    recipe.skills === 'co-loaded' ? others.flatMap(({ path, before }) => [path, before?.path ?? path]) : [];
  const inUse = new Set([...focal, ...focalEdits.flatMap(({ before }) => before?.path ?? []), ...coLoaded]);
  const [before, after] = await Promise.all([composePrompt(base, recipe, inUse), composePrompt(held, recipe, inUse)]);

  const focalIsNew = focal.length === 0 && !focalEdits.some((edit) => edit.before);
  const differ = !focalIsNew && JSON.stringify(before.prompt) !== JSON.stringify(after.prompt);
  const reachesPrompt = (edit: Edit): boolean =>
    before.parts.get(edit.before?.path ?? edit.path) !== after.parts.get(placeOf(edit));
  const changed = others.filter(reachesPrompt);
  // With no text changed, it is the order of the modules that differs, and only a rename does that.
  const suspects = changed.length > 0 ? changed : others.filter(({ status }) => status === 'renamed');
  const testedEdits = differ ? suspects : [];

  const withOnly = async (selection: Selection): Promise<PromptMessage[]> => {
    const changes = testedEdits.map(async (edit): Promise<FileChange[]> => {
      const hunks = selection.get(edit);
      if (!hunks) return reverting(edit, base);
      if (!edit.before || !edit.after) return [];
      return [[placeOf(edit), textBlob(applyHunks(await edit.before.blob.text(), hunks))]];
    });
    return (await composePrompt(overlay(held, (await Promise.all(changes)).flat()), recipe, inUse)).prompt;
  };
  const skip = differ ? undefined : whySkipped(focalIsNew, edits, focalEdits);
  return { base: before.prompt, head: after.prompt, focalEdits, testedEdits, skip, withOnly };
}
