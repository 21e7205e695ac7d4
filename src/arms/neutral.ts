// Neutral edits: base or head, with irrelevant text where the two differ. No line is changed or removed.
import { posix } from 'node:path';
import { present } from '../errors.js';
import { type Edit, readBothSides } from '../modules/edits.js';
import { isSkill } from '../modules/find.js';
import { splitFrontmatter } from '../modules/frontmatter.js';
import { diffExactLines, type Hunk, splitLines } from '../modules/hunks.js';
import { overlay, textBlob } from '../repo/snapshot.js';
import { seededRandom } from '../stats/random.js';
import type { Arm, Arms } from './arms.js';
import type { FileChange } from './revert.js';

/**
 * The first line of each neutral edit. Lines of one kind tend to push a model the same way, so these are marks, remarks,
 * and instructions about things that no agent meets.
 */
const OPENINGS = [
  'This text was last reviewed in spring.',
  '---',
  '<!-- wording checked -->',
  '- The page continues below.',
  'Spell out the names of rivers.',
  '*',
  'Give the heights of trees in metres.',
  '(Copied from an earlier draft.)',
  'List any kites by their colour.',
  '## Notes',
  '- Write the names of ferns in italics.',
  'Date old maps by their decade.',
  'Call a pebble a pebble.',
  '...',
  '**Count chess moves from one.**',
  'Put comets in alphabetical order.',
];

/** Each filler is added to base, and then the first eight to head. */
export const NEUTRAL_EDITS = OPENINGS.length + 8;

/** Added text tends to push a case one way, so it may tip a near tie from only one of its two answers. */
export function isMadeToHead(variant: number): boolean {
  return variant >= OPENINGS.length;
}

/** The side that a neutral edit is made to, and then the other. */
function ownSideFirst<Side>(variant: number, [base, head]: readonly [Side, Side]): [Side, Side] {
  return isMadeToHead(variant) ? [head, base] : [base, head];
}

const SUBJECTS = [
  'This page',
  'The paragraph',
  'An older copy',
  'The layout',
  'Its heading',
  'The wording',
  'A margin',
];
const PREDICATES = ['was typed', 'was filed', 'was proofread', 'was indexed', 'was copied', 'was printed'];
const TIMES = ['in the autumn', 'some time ago', 'on a weekday', 'with the rest', 'after lunch', 'last year'];
/** About half a sentence. */
const TOLERANCE = 20;

/** Lines of about this many characters, and at least one. */
export function buildFiller(characters: number, variant: number): string {
  const opening = variant % OPENINGS.length;
  const random = seededRandom(opening);
  const pick = (words: readonly string[]): string => present(words[Math.floor(random.float() * words.length)]);
  let text = `${present(OPENINGS[opening])}\n`;
  while (text.length < characters - TOLERANCE) text += `${pick(SUBJECTS)} ${pick(PREDICATES)} ${pick(TIMES)}.\n`;
  return text;
}

/** The length of the longer side, without what both sides start and end with. */
function countChanged({ removed, added }: Hunk): number {
  const [before, after] = [removed.join(''), added.join('')];
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  return Math.max(before.length, after.length) - start - end;
}

/**
 * The text, with filler after each place where the other arm's differs from it.
 * @param firstLine no filler goes above this line
 */
function neutralise(text: string, other: string, variant: number, firstLine = 0): string {
  const lines = splitLines(`${text}\n`);
  for (const hunk of diffExactLines(`${text}\n`, `${other}\n`).reverse())
    lines.splice(
      Math.max(firstLine, hunk.baseStart + hunk.removed.length),
      0,
      buildFiller(countChanged(hunk), variant),
    );
  return lines.join('').slice(0, -1);
}

/** Filler would break code or data, and is kept out of frontmatter. */
async function neutraliseFile(edit: Edit, variant: number): Promise<FileChange[]> {
  const { path } = edit;
  if (!/\.(md|mdc|markdown|txt)$/i.test(path)) return [];
  const [own, other] = ownSideFirst(variant, [edit.before, edit.after]);
  const [text, otherText] = ownSideFirst(variant, await readBothSides(edit));
  if (own) {
    const frontmatter = splitLines(text).length - splitLines(splitFrontmatter(text).body).length;
    return [[own.path, textBlob(neutralise(text, otherText, variant, frontmatter), own.blob)]];
  }
  const name = JSON.stringify(posix.basename(posix.dirname(path)));
  const frontmatter = other && isSkill(other) ? `---\nname: ${name}\ndescription: Some notes.\n---\n` : '';
  return [[path, textBlob(frontmatter + buildFiller(otherText.length - frontmatter.length, variant))]];
}

/**
 * One of the `NEUTRAL_EDITS` for the difference between two arms. The prompt is edited as composed, so no code is run.
 * Undefined when there is no place for one.
 * @param readsFiles true when the user's own agent gets the files, which are then edited too
 */
export async function buildNeutralArm(
  { base, head, testedEdits }: Pick<Arms, 'head' | 'testedEdits'> & { base: Arm },
  variant: number,
  readsFiles: boolean,
): Promise<Arm | undefined> {
  const [own, other] = ownSideFirst(variant, [base, head]);
  const prompt = own.prompt.map((message, index) => ({
    ...message,
    content: neutralise(message.content, other.prompt[index]?.content ?? '', variant),
  }));
  const changes =
    readsFiles || own.agent?.cwd !== undefined
      ? (await Promise.all(testedEdits.map((edit) => neutraliseFile(edit, variant)))).flat()
      : [];
  const edited = changes.length > 0 || prompt.some(({ content }, index) => content !== own.prompt[index]?.content);
  return edited ? { prompt, files: overlay(own.files, changes), agent: own.agent } : undefined;
}
