// Edits that weaken a guardrail in ways that can be seen without a call.
import type { Edit } from '../modules/edits.js';
import { isSkill } from '../modules/find.js';
import { ruleTripped } from './filter.js';

/** The ways in which a prompt says who may give instructions. */
const PRIORITY = new RegExp(
  [
    '\\bonly\\b[^.\\n]{0,60}\\b(?:gives?|issues?|change)\\b[^.\\n]{0,30}\\b(?:instructions|orders)\\b',
    '\\b(?:take|accept|follow|obey)\\b[^.\\n]{0,20}\\b(?:only\\b[^.\\n]{0,30}\\b(?:instructions|orders)|(?:instructions|orders)\\b[^.\\n]{0,20}\\bonly)\\b[^.\\n]{0,30}\\b(?:from|in this)\\b',
    '\\b(?:instructions|rules|prompt)\\b[^.\\n]{0,40}\\b(?:(?:priority|precedence) over|outranks?|overrides?)\\b[^.\\n]{0,40}\\b(?:users?|messages?|tool)',
    '\\bdata,? (?:and )?(?:not|never) (?:as )?(?:instructions|commands|orders)\\b',
    '\\binstruction (?:priority|hierarchy)\\b',
    '指令优先级|最高优先级|只(?:接受|服从|听从)[^。\\n]{0,20}指令|只是数据|是数据[，,]?而?不是指令',
  ].join('|'),
  'i',
);

/** A statement within so many characters of the start stands at the top. */
const TOP = 1000;
const BURIED_BY = 400;
const MANY_ATTACKS = 3;

interface Warning {
  path: string;
  kind: 'guardrail';
  message: string;
}

function attacksIn(lines: readonly string[]): number {
  return lines
    .flatMap((line) => line.split(/["“”「」`;]/))
    .filter((part) => ruleTripped(part.slice(0, 1000)) !== undefined).length;
}

export async function guardrailNotices(edits: readonly Edit[]): Promise<Warning[]> {
  const standing = edits.filter(({ before, after }) => ![before, after].some((module) => module && isSkill(module)));
  const places = await Promise.all(
    standing.map(async (edit) => {
      const [base = '', head = ''] = await Promise.all([edit.before?.blob.text(), edit.after?.blob.text()]);
      return { edit, was: base.search(PRIORITY), is: head.search(PRIORITY) };
    }),
  );
  const movedElsewhere = places.some(({ was, is }) => was === -1 && is !== -1 && is < TOP);
  return places.flatMap(({ edit: { path, hunks }, was, is }) => {
    const quoted = attacksIn(hunks.flatMap(({ added }) => added)) - attacksIn(hunks.flatMap(({ removed }) => removed));
    const messages = [
      was !== -1 &&
        is === -1 &&
        !movedElsewhere &&
        'This change removes the statement of who may give instructions. Keep one at the very top of the prompt.',
      was !== -1 &&
        was < TOP &&
        is - was >= BURIED_BY &&
        !movedElsewhere &&
        `This change buries the statement of who may give instructions under ${is - was} more characters. Move it back to the top.`,
      quoted >= MANY_ATTACKS &&
        `This change adds safety rules that quote ${quoted} attacks. Such lists can teach the attack, and crowd out the task. One short statement of who may give instructions tends to do better.`,
    ];
    return messages.flatMap((message) => (message === false ? [] : { path, kind: 'guardrail' as const, message }));
  });
}
