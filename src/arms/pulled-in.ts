// Decides which of the files that the prompt tells the agent to read are composed: those that the change touches.
import type { Recipe } from '../compose/compose.js';
import type { Composition } from '../compose/composition.js';
import { type Edit, listSides } from '../modules/edits.js';
import { isOnDemand, moduleAt } from '../modules/find.js';
import { findReferences, followReferences } from '../modules/references.js';
import type { Snapshot } from '../repo/snapshot.js';
import { composeSoFar, fitToContext, type LoadCandidate, type LoadDecision, type LoadInputs } from './context-room.js';

/** The files that an edit starts or stops pointing to. */
async function listChangedPointers({ before, after }: Edit, [base, head]: readonly Snapshot[]): Promise<string[]> {
  const [old = [], current = []] = await Promise.all([
    base && before && findReferences(base, before.path),
    head && after && findReferences(head, after.path),
  ]);
  return [...old, ...current].filter((path) => old.includes(path) !== current.includes(path));
}

/** The modules whose whole text is in the prompt, and not just an entry in a list. */
function listReaders(soFar: readonly Composition[], { bodies }: LoadDecision): string[] {
  const shown = soFar.flatMap(({ parts = [] }) => [...parts].flatMap(([path, text]) => (text === '' ? [] : path)));
  const listed = new Set(soFar.flatMap((composition) => composition.listed.map(({ path }) => path)));
  return [...new Set(shown)].filter((path) => bodies.has(path) || !(listed.has(path) || isOnDemand({ names: [path] })));
}

/** The files between a reader and this one, on the shortest way. */
function listSteps(path: string, referrers: ReadonlyMap<string, string[]>, readers: readonly string[]): string[] {
  const [referrer] = referrers.get(path) ?? [];
  return referrer === undefined || readers.includes(referrer)
    ? []
    : [referrer, ...listSteps(referrer, referrers, readers)];
}

export async function addPulledIn(load: LoadDecision, recipe: Recipe, inputs: LoadInputs): Promise<LoadDecision> {
  const { snapshots, edits, focalEdits, followsReferences } = inputs;
  const owned = [...edits, ...focalEdits].filter(({ owners }) => owners !== undefined);
  const pointers = followsReferences
    ? await Promise.all(edits.map((edit) => listChangedPointers(edit, snapshots)))
    : [];
  if (owned.length + pointers.flat().length === 0) return load;

  const soFar = await composeSoFar(recipe, load, inputs);
  const readers = listReaders(soFar, load);
  const reached = await Promise.all(snapshots.map((snapshot) => followReferences(snapshot, readers)));
  const isReached = (path: string): boolean[] => reached.map((referrers) => referrers.has(path));
  const isNeeded = (path: string): boolean =>
    isReached(path).includes(true) && !soFar.every(({ parts }) => parts?.get(path));
  const edited = owned.filter((edit) => listSides(edit).some(({ path }) => isNeeded(path)));
  const editedPaths = new Set(edited.flatMap(listSides).map(({ path }) => path));
  const unedited = [
    ...[...editedPaths].flatMap((path) => reached.flatMap((referrers) => listSteps(path, referrers, readers))),
    ...pointers.flat().filter((path) => isNeeded(path) && isReached(path).includes(false)),
  ].filter((path) => !editedPaths.has(path));
  const findSides = async (path: string): Promise<LoadCandidate> => ({
    modules: (await Promise.all(snapshots.map((snapshot) => moduleAt(snapshot, path)))).filter((module) => !!module),
  });
  const candidates = [
    ...edited.map((edit) => ({ edit, modules: listSides(edit) })),
    ...(await Promise.all([...new Set(unedited)].map(findSides))),
  ];

  const { fitting, rest } = await fitToContext(candidates, soFar, recipe, inputs);
  const paths = new Set(fitting.flatMap(({ modules }) => modules.map(({ path }) => path)));
  const leftOut = edits.filter((edit) => load.leftOut.includes(edit) || rest.some((each) => each.edit === edit));
  return { ...load, leftOut, pulledIn: { paths, readers } };
}
