import { composePrompt, type Recipe } from '../compose/compose.js';
import type { Composition, PromptMessage } from '../compose/composition.js';
import { isPreset, pathsSeenBy, PRESETS } from '../compose/presets.js';
import { UserError } from '../errors.js';
import { type Edit, isPinned } from '../modules/edits.js';
import { isSkill, type Module } from '../modules/find.js';
import { applyHunks, type Hunk } from '../modules/hunks.js';
import { countCharacters } from '../probes/case.js';
import type { Probe } from '../probes/probe.js';
import type { Route } from '../probes/routing.js';
import { realPath } from '../repo/links.js';
import { overlay, type Snapshot, textBlob } from '../repo/snapshot.js';
import { type Comparison, type Parted, partEdits } from './focal.js';
import { type Loaded, decideLoad } from './load.js';
import { requireNamedFiles, withStandIns } from './named-files.js';
import { type ArmContext, focalFiles, resolveRecipe } from './recipe.js';
import { type FileChange, reverting } from './revert.js';
import { listRoutes } from './routes.js';
import { editsNeeded, editsShown, samePrompt } from './tested.js';

/** Some of the tested edits, each with the hunks of it that are applied. */
export type Selection = ReadonlyMap<Edit, readonly Hunk[]>;

export interface Arm {
  prompt: PromptMessage[];
  /** The files that it was composed from, for an agent that reads them itself. */
  files: Snapshot;
}

export interface Arms {
  recipe: Recipe;
  base: Arm & Composition;
  /** Head, with the focal modules as they were at base. */
  head: Arm;
  /** Edits to the focal modules: intended, so held back. */
  focalEdits: Edit[];
  /** Those of them that are held back whole, and not in one section. */
  heldEdits: Edit[];
  /** The non-focal edits that make the two arms differ. */
  testedEdits: Edit[];
  /** The focal and the tested modules that the preset would not load. */
  appended: string[];
  /** The edits whose text did not fit the context. */
  leftOut: Edit[];
  /** For a routing probe, the skills to pick from. */
  routes: Route[];
  /** Why there is nothing to measure, if that is so. */
  skip?: string;
  /** The arm that other files would give, with the same modules loaded. */
  composeArm: (files: Snapshot) => Promise<Arm>;
  /** Head with only some of the tested edits. */
  withOnly: (selection: Selection) => Promise<Arm>;
}

function whySkipped({ focalIsNew, focalEdits, others }: Parted): string {
  if (focalEdits.length + others.length === 0) return 'No module was edited.';
  if (focalIsNew) return 'Its focal modules are new, so there is no earlier behaviour to protect.';
  if (others.length === 0) return 'Only its focal modules were edited, and those edits are intended.';
  return 'The non-focal edits do not change its prompt.';
}

/** Puts the focal modules back, and decides what else the conversation holds. */
async function setUp(
  comparison: Comparison,
  probe: Probe,
  context: ArmContext,
): Promise<Parted & { recipe: Recipe; load: Loaded }> {
  const { base, head } = comparison;
  const recipe = await resolveRecipe(probe, base, context);
  const { compose, cwd } = recipe;
  const builtInCode = context.config.provider === 'command' || (typeof compose === 'object' && !('files' in compose));
  const seen = new Set(isPreset(compose) ? await pathsSeenBy(PRESETS[compose], head, cwd) : []);
  const follows = (module: Module): boolean => !isSkill(module) && (builtInCode || seen.has(module.path));
  const parted = await partEdits(comparison, probe.focal, follows);
  const longestCase = probe.cases.reduce((most, item) => Math.max(most, countCharacters(item)), 0);
  const inUse = await Promise.all(
    focalFiles({ focal: probe.inUse ?? [] }).flatMap((name) => [realPath(base, name), realPath(head, name)]),
  );
  const renamed = parted.others.flatMap(({ before, path }) => (before && inUse.includes(before.path) ? path : []));
  const load = await decideLoad(recipe, {
    snapshots: [base, parted.held],
    focalPaths: [...parted.focalPaths, ...renamed, ...inUse.filter((path) => path !== undefined)],
    edits: parted.others,
    routing: probe.routing !== undefined,
    reservedTokens: context.config['max-tokens'] + Math.ceil(longestCase / 2),
  });
  return { ...parted, recipe, load };
}

/** A pinned module keeps its place in the prompt when it is renamed: these are its new path and its old one. */
function findPinnedPaths(
  edits: readonly Edit[],
  { compose, modules }: Recipe,
  { appended }: Loaded,
): Map<string, string> {
  const patterns = typeof compose === 'object' ? ('files' in compose ? compose.files : []) : modules;
  return new Map(
    edits.flatMap(({ path, before }) => {
      const placedByUs = typeof compose === 'object' || compose === 'concat' || appended.has(before?.path ?? '');
      return before && before.path !== path && placedByUs && isPinned(before, patterns) ? [[path, before.path]] : [];
    }),
  );
}

export async function buildArms(change: Comparison, probe: Probe, context: ArmContext): Promise<Arms> {
  await requireNamedFiles(probe, [change.base, change.head]);
  const base = withStandIns(change.base, probe);
  const parted = await setUp({ base, head: withStandIns(change.head, probe), edits: change.edits }, probe, context);
  const { recipe, load, held, focalEdits, others } = parted;
  const pins = findPinnedPaths([...focalEdits, ...others], recipe, load);

  const composeArm = async (files: Snapshot): Promise<Arm & Composition> => {
    const moved = [...pins].filter(([path]) => files.files.has(path) && files !== base);
    const pinned = overlay(
      files,
      moved.flatMap(([path, place]): FileChange[] => [
        [path, undefined],
        [place, files.files.get(path)],
      ]),
    );
    return { ...(await composePrompt(pinned, recipe, load)), files };
  };
  const withOnly = async (selection: Selection, among: readonly Edit[]): Promise<Arm> => {
    const changes = among.map(async (edit): Promise<FileChange[]> => {
      const hunks = selection.get(edit);
      if (!hunks) return reverting(edit, base, held);
      if (!edit.before || !edit.after || hunks.length === edit.hunks.length) return [];
      return [[edit.path, textBlob(applyHunks(await edit.before.blob.text(), hunks), edit.after.blob)]];
    });
    return composeArm(overlay(held, (await Promise.all(changes)).flat()));
  };

  // With nothing to test, head's own code is not run.
  const idle = parted.focalIsNew || others.length === 0;
  const before = parted.focalIsNew ? { prompt: [], listed: [], files: base } : await composeArm(base);
  const after = idle ? before : await composeArm(held);

  const findTested = async (): Promise<Edit[]> => {
    // The user's own agent may read any of the files.
    if (idle || context.config.provider === 'command') return idle ? [] : others;
    if (samePrompt(before, after)) return [];
    if ('parts' in before) return editsShown(others, [before, after], pins);
    if (!samePrompt(before, await composeArm(base))) {
      throw new UserError(
        `${probe.where('compose')}: The command prints another prompt each time it runs. Give dates, ids and the like fixed values.`,
      );
    }
    return editsNeeded(others, after, (edit) => withOnly(new Map(), [edit]));
  };
  const testedEdits = await findTested();
  const told = new Set([...parted.focalPaths, ...testedEdits.map(({ path }) => path)]);
  return {
    recipe,
    base: before,
    head: after,
    focalEdits,
    heldEdits: focalEdits.filter(({ path }) => !others.some((edit) => edit.path === path)),
    testedEdits,
    appended: recipe.compose === 'catalog' ? [] : [...load.appended].filter((path) => told.has(path)),
    leftOut: idle ? [] : load.leftOut,
    routes: probe.routing ? await listRoutes([before, after], others) : [],
    skip: testedEdits.length > 0 ? undefined : whySkipped(parted),
    composeArm,
    withOnly: (selection) => withOnly(selection, testedEdits),
  };
}
