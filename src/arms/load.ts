// Decides which modules are loaded into the conversation, for the compose modes that leave this open.
import { composePrompt, type Load, type Recipe } from '../compose/compose.js';
import { isPreset, listPathsSeen, PRESETS } from '../compose/presets.js';
import type { Edit } from '../modules/edits.js';
import { findModules, isGlob, isSkill, type Module } from '../modules/find.js';
import { nearestFirst } from '../modules/nearness.js';
import { readSkill } from '../modules/skill.js';
import type { Snapshot } from '../repo/snapshot.js';

/** English runs to about four bytes a token, and code or Chinese to about three. */
const BYTES_PER_TOKEN = 3;

export interface LoadInputs {
  snapshots: readonly Snapshot[];
  focalPaths: readonly string[];
  /** The non-focal edits. */
  edits: readonly Edit[];
  /** True when the model is to pick a skill, so that every skill is listed and none is loaded. */
  routing: boolean;
  /** The tokens that the case and the reply need. */
  reservedTokens: number;
}

export interface LoadDecision extends Load {
  /** The edits whose text did not fit the context. */
  leftOut: Edit[];
}

type MutableLoad = LoadDecision & Record<keyof Load, Set<string>>;

/** Modules that go into both arms or neither: the two sides of an edit, or one module that was not edited. */
interface LoadCandidate {
  modules: Module[];
  edit?: Edit;
}

function listSides({ before, after }: Edit): Module[] {
  return [before, after].filter((module) => module !== undefined);
}

/** Edited modules first, then those nearest to the focal modules. */
function sortByPriority(candidates: readonly LoadCandidate[], focalPaths: readonly string[]): LoadCandidate[] {
  return nearestFirst(candidates, ({ modules }) => modules[0]?.path ?? '', focalPaths).sort(
    (one, other) => Number(!one.edit) - Number(!other.edit),
  );
}

async function changesBody({ before, after }: Edit): Promise<boolean> {
  if (!before || !after || !isSkill(after)) return true;
  return (await readSkill(before)).body !== (await readSkill(after)).body;
}

/** Loads as many of the candidates as fit the context. */
async function loadWithinContext(
  candidates: readonly LoadCandidate[],
  load: MutableLoad,
  recipe: Recipe,
  { snapshots, focalPaths, reservedTokens }: LoadInputs,
  isUnseen: (module: Module) => boolean,
): Promise<LoadDecision> {
  const bare = await Promise.all(snapshots.map((snapshot) => composePrompt(snapshot, recipe, load)));
  const used = Math.max(...bare.map(({ prompt }) => Buffer.byteLength(prompt.map(({ content }) => content).join(''))));
  let room = (recipe.contextTokens - reservedTokens) * BYTES_PER_TOKEN - used;
  const sized = sortByPriority(candidates, focalPaths).map(async (candidate) => {
    const texts = await Promise.all(candidate.modules.map(({ blob }) => blob.text()));
    return { ...candidate, bytes: Math.max(...texts.map((text) => Buffer.byteLength(text))) };
  });
  for (const { modules, edit, bytes } of await Promise.all(sized)) {
    if (bytes <= room) {
      room -= bytes;
      for (const { path } of modules) load.bodies.add(path);
      if (edit && modules.every(isUnseen)) for (const { path } of modules) load.appended.add(path);
    } else if (edit && (await changesBody(edit))) {
      load.leftOut.push(edit);
    }
  }
  return load;
}

export async function decideLoad(recipe: Recipe, inputs: LoadInputs): Promise<LoadDecision> {
  const { compose, skills, picked } = recipe;
  const { snapshots, focalPaths, edits, routing } = inputs;
  const load = { bodies: new Set(focalPaths), appended: new Set<string>(), leftOut: [] as Edit[] };
  if (typeof compose === 'object') return load;

  const listInBoth = async <Item>(list: (snapshot: Snapshot) => Promise<Item[]>): Promise<Item[]> =>
    (await Promise.all(snapshots.map(list))).flat();
  const preset = isPreset(compose) ? PRESETS[compose] : undefined;
  const seen = new Set(preset && (await listInBoth((snapshot) => listPathsSeen(preset, snapshot, recipe.cwd))));
  const listed = await listInBoth((snapshot) => findModules(snapshot, recipe.modules));
  const isUnseen = ({ path }: Module): boolean => compose !== 'concat' && !seen.has(path);
  const append = (modules: readonly Module[]): void => modules.forEach(({ path }) => load.appended.add(path));

  // A module that the config names by its exact path is in the prompt, even if the agent would not find it.
  const named = new Set(recipe.modules.filter((pattern) => !isGlob(pattern)));
  const focal = listed.filter(({ path }) => focalPaths.includes(path));
  const namedModules = picked ? listed.filter(({ names }) => names.some((name) => named.has(name))) : [];
  const unseenEdits = picked ? edits.filter((edit) => listSides(edit).every(isUnseen)) : [];
  const wanted = [...[...focal, ...namedModules].filter(isUnseen), ...unseenEdits.flatMap(listSides).filter(isSkill)];
  append(wanted);
  // If one skill is appended, all unseen skills are listed. A renamed module is appended under both of its paths.
  const listsSkills =
    compose === 'catalog' ||
    wanted.some(isSkill) ||
    (routing && !listed.some((module) => isSkill(module) && seen.has(module.path)));
  if (picked && listsSkills) append(listed.filter((module) => isSkill(module) && isUnseen(module)));
  append(edits.filter((edit) => listSides(edit).some(({ path }) => load.appended.has(path))).flatMap(listSides));

  const isListed = (module: Module): boolean =>
    isSkill(module) && (!isUnseen(module) || load.appended.has(module.path));
  const edited = new Set(edits.flatMap(listSides).map(({ path }) => path));
  const presetSkills =
    preset && skills === 'all' ? await listInBoth((snapshot) => preset.skills(snapshot, recipe.cwd)) : [];
  const unedited = new Map(
    [...presetSkills, ...listed].filter(({ path }) => !edited.has(path)).map((module) => [module.path, module]),
  );
  const loadsBodies = !routing && skills !== 'catalog';
  const candidates: LoadCandidate[] = [
    ...[
      ...unseenEdits.filter((edit) => !listSides(edit).some(({ path }) => load.appended.has(path))),
      ...(loadsBodies ? edits.filter((edit) => listSides(edit).some(isListed)) : []),
    ].map((edit) => ({ edit, modules: listSides(edit) })),
    ...(loadsBodies && skills === 'all'
      ? [...unedited.values()].filter(isListed).map((module) => ({ modules: [module] }))
      : []),
  ].filter(({ modules }) => !modules.some(({ path }) => focalPaths.includes(path)));
  return candidates.length === 0 ? load : loadWithinContext(candidates, load, recipe, inputs, isUnseen);
}
