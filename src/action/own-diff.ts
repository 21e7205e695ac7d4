// The check measures the test merge, but GitHub shows the diff of the head commit against the merge base.
import { errorMessage, UserError } from '../errors.js';
import type { Module } from '../modules/find.js';
import { mapLines, type Texts } from '../modules/line-map.js';
import { findRenames } from '../modules/renames.js';
import { changedPaths, type Snapshot } from '../repo/snapshot.js';
import type { EditReport, Report } from '../report/report.js';
import { code } from '../report/words.js';
import { warn } from './log.js';
import type { PullSources, Sides } from './sources.js';

/** Files are read one by one, so that one past the size limit does not fail the others. */
async function readModules({ files }: Snapshot, paths: readonly string[]): Promise<Module[]> {
  const modules: Module[] = [];
  for (const path of paths) {
    const blob = files.get(path);
    try {
      if (blob && (await blob.text()) !== '') modules.push({ path, names: [path], blob });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
  return modules;
}

/** For each edited module that the base branch has renamed, its path in the pull request. */
async function findOwnPaths(edits: readonly EditReport[], merged: Sides, own: Sides): Promise<Map<string, string>> {
  const moved = edits.map(({ path }) => path).filter((path) => !own.head.files.has(path));
  if (moved.length === 0) return new Map();
  const gone = changedPaths(own.base, own.head).filter((path) => !merged.head.files.has(path));
  const [modules, candidates] = [await readModules(merged.head, moved), await readModules(own.head, gone)];
  // Git has already judged it a rename, so a single candidate needs no likeness.
  const pairs =
    modules.length === 1 && candidates.length === 1
      ? modules.flatMap((module) => candidates.map((candidate) => [module, candidate] as const))
      : [...(await findRenames(modules, candidates))];
  return new Map(pairs.map(([module, candidate]) => [module.path, candidate.path]));
}

async function readTexts({ base, head }: Sides, path: string, from = path): Promise<Texts> {
  const [before = '', after = ''] = await Promise.all([base.files.get(from)?.text(), head.files.get(path)?.text()]);
  return { base: before, head: after };
}

function renamePaths(report: Report, ownPaths: ReadonlyMap<string, string>): void {
  const rename = (path: string): string => ownPaths.get(path) ?? path;
  for (const each of [...report.edits, ...report.notices, ...report.probes.flatMap(({ causes }) => causes)])
    each.path = rename(each.path);
  report.notMeasured = report.notMeasured.map(rename);
  for (const probe of report.probes) {
    for (const path of probe.testedEdits.filter((tested) => ownPaths.has(tested)))
      probe.notes.push(`The base branch has renamed ${code(rename(path))} to ${code(path)}.`);
    for (const key of ['focalEdits', 'testedEdits', 'leftOut'] as const) probe[key] = probe[key].map(rename);
  }
}

async function relocate(report: Report, merged: Sides, own: Sides): Promise<void> {
  const ownPaths = await findOwnPaths(report.edits, merged, own);
  const files = await Promise.all(
    report.edits.map(async (edit) => {
      const texts = await Promise.all([
        readTexts(merged, edit.path, edit.from),
        readTexts(own, ownPaths.get(edit.path) ?? edit.path, edit.from),
      ]);
      return { edit, texts };
    }),
  );
  const causes = report.probes.flatMap((probe) => probe.causes);
  for (const { edit, texts } of files) {
    const [from, to] = texts;
    if (to.base === '' && to.head === '') continue;
    const map = mapLines(from, to);
    for (const place of [...edit.hunks, ...causes.filter(({ path }) => path === edit.path)])
      place.lines &&= map(place.lines, place.side);
  }
  renamePaths(report, ownPaths);
}

/** Gives the report's edits and causes the paths and lines of the pull request's own diff. A failure never changes the verdict. */
export async function useOwnDiffLines(report: Report, sources: PullSources): Promise<void> {
  if (report.edits.every(({ hunks }) => hunks.length === 0)) return;
  try {
    const own = await sources.readOwnDiff();
    if (own) await relocate(report, sources, own);
  } catch (error) {
    warn(
      `Line numbers are those of the test merge, since the pull request's own diff could not be read. ${errorMessage(error)}`,
    );
  }
}
