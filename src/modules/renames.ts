import { present } from '../errors.js';
import type { Module } from './find.js';
import { splitLines } from './hunks.js';

/** As in git: a file that keeps half of its text under a new path was renamed. */
const MIN_SIMILARITY = 0.5;
/** A line that this many files share is boilerplate. Skipping it keeps the search linear. */
const COMMON_LINE = 50;

async function distinctLines({ blob }: Module): Promise<Set<string>> {
  return new Set(splitLines(await blob.text()).map((line) => line.trim()));
}

function measureSize(lines: ReadonlySet<string>): number {
  return [...lines].reduce((size, line) => size + line.length, 0);
}

/** Pairs each module that went away with the new one that holds most of its text, the closest pairs first. */
export async function findRenames(gone: readonly Module[], fresh: readonly Module[]): Promise<Map<Module, Module>> {
  const renames = new Map<Module, Module>();
  if (gone.length === 0 || fresh.length === 0) return renames;
  const [goneLines, freshLines] = await Promise.all([
    Promise.all(gone.map(distinctLines)),
    Promise.all(fresh.map(distinctLines)),
  ]);
  const freshSizes = freshLines.map(measureSize);
  const holders = new Map<string, number[]>();
  freshLines.forEach((lines, index) => {
    for (const line of lines) {
      const known = holders.get(line);
      if (known) known.push(index);
      else holders.set(line, [index]);
    }
  });

  const candidates = goneLines.flatMap((lines, from) => {
    const sharing = [...lines].map((line) => holders.get(line) ?? []).filter(({ length }) => length <= COMMON_LINE);
    const size = measureSize(lines);
    return [...new Set(sharing.flat())].map((to) => {
      const shared = measureSize(new Set([...lines].filter((line) => present(freshLines[to]).has(line))));
      const similarity = shared / Math.max(size, present(freshSizes[to]));
      return { from: present(gone[from]), to: present(fresh[to]), similarity };
    });
  });
  const taken = new Set<Module>();
  const close = candidates.filter(({ similarity }) => similarity >= MIN_SIMILARITY);
  for (const { from, to } of close.sort((one, other) => other.similarity - one.similarity)) {
    if (renames.has(from) || taken.has(to)) continue;
    renames.set(from, to);
    taken.add(to);
  }
  return renames;
}
