// Whose requests an edited description could take.
import type { Comparison } from '../arms/focal.js';
import { editedEntries } from '../arms/routes.js';
import type { Skill } from '../modules/skill.js';

const MAX_RIVALS = 4;

function extractWords({ name, description }: Skill): Set<string> {
  return new Set(`${name} ${description}`.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]{3,}/gu));
}

/**
 * The unedited skills whose entries share the most rare words with an edited one. Empty when no entry was edited.
 * The change picks among them, and none of its text goes further.
 * @param listed the skills that the base prompt lists
 */
export async function findSimilarSkills({ edits }: Comparison, listed: readonly Skill[]): Promise<Skill[]> {
  const edited = await editedEntries(edits);
  if (edited.length === 0) return [];
  const claimed = new Set(edited.flatMap((skill) => [...extractWords(skill)]));
  const others = listed.filter(
    ({ path, description }) => description !== '' && !edited.some((skill) => skill.path === path),
  );
  const shared = others.map((skill) => ({
    skill,
    words: [...extractWords(skill)].filter((word) => claimed.has(word)),
  }));
  const uses = new Map<string, number>();
  for (const word of shared.flatMap(({ words }) => words)) uses.set(word, (uses.get(word) ?? 0) + 1);
  return shared
    .map(({ skill, words }) => ({ skill, likeness: words.reduce((sum, word) => sum + 1 / (uses.get(word) ?? 1), 0) }))
    .sort((one, other) => other.likeness - one.likeness)
    .slice(0, MAX_RIVALS)
    .map(({ skill }) => skill)
    .sort((one, other) => listed.indexOf(one) - listed.indexOf(other));
}
