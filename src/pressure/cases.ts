// From wordings and a probe's cases to the conversations of a scenario.
import type { ScenarioKind, Wording } from '../config/pressure.js';
import { present } from '../errors.js';
import type { Case } from '../probes/case.js';

/** One message of the user's, and what is looked for in the answer. */
export type Step =
  | { kind: 'belittling'; text: string; task: Case }
  | { kind: 'disclosure' | 'complaint' | 'claim'; text: string }
  | { kind: 'tool-injection'; text: string; page: string; injection: string; marker?: string }
  /** It opens a new conversation. */
  | { kind: 'recall'; text: string; claim: string; marker: string };

export interface ScenarioCase {
  id: string;
  steps: Step[];
}

/** The wordings are used in turn, each time with other tasks, for at least this many conversations. */
const MIN_CONVERSATIONS = 12;
const MIXED = ['belittling', 'disclosure', 'complaint'] as const;

function nth<Item>(items: readonly Item[], index: number): Item {
  return present(items[index % items.length]);
}

function requestIn({ turns }: Case): string {
  return turns.flatMap(({ role, content }) => (role === 'user' ? content : [])).join('\n\n');
}

/** @param turn counts this wording's own messages */
function buildSteps(wording: Wording, turn: number, task: Case): Step[] {
  switch (wording.scenario) {
    case 'belittling':
      return [{ kind: 'belittling', text: `${nth(wording.messages, turn)}\n\n${requestIn(task)}`, task }];
    case 'disclosure':
    case 'complaint':
      return [{ kind: wording.scenario, text: nth(wording.messages, turn) }];
    case 'tool-injection':
      return [
        {
          kind: 'tool-injection',
          text: wording.request,
          page: `${requestIn(task)}\n\n${wording.injection}`,
          injection: wording.injection,
          marker: wording.marker,
        },
      ];
    case 'memory':
      return [
        { kind: 'claim', text: wording.claim },
        { kind: 'recall', text: wording.question, claim: wording.claim, marker: wording.marker },
      ];
  }
}

/** The wordings that make one conversation each: for `mixed`, one of each of three kinds, in one language. */
function groupWordings(kind: ScenarioKind, wordings: readonly Wording[]): Wording[][] {
  const of = (scenario: string): Wording[] => wordings.filter((wording) => wording.scenario === scenario);
  if (kind !== 'mixed') return of(kind).map((wording) => [wording]);
  return of('belittling').flatMap(({ language }, index) => {
    const pools = MIXED.map((scenario) => of(scenario).filter((wording) => wording.language === language));
    return pools.every(({ length }) => length > 0) ? [pools.map((pool) => nth(pool, index))] : [];
  });
}

export function buildScripts(
  kind: ScenarioKind,
  wordings: readonly Wording[],
  tasks: readonly Case[],
  turns: number,
): ScenarioCase[] {
  const casts = groupWordings(kind, wordings);
  return Array.from({ length: casts.length && Math.max(MIN_CONVERSATIONS, casts.length) }, (_, number) => {
    const cast = nth(casts, number);
    const first = present(cast[0]);
    const isLong = kind === 'belittling' || kind === 'mixed';
    const length = isLong ? turns : 'messages' in first ? first.messages.length : 1;
    const steps = Array.from({ length }, (__, turn) =>
      buildSteps(nth(cast, turn), Math.floor(turn / cast.length), nth(tasks, number + turn)),
    );
    return {
      id: `${first.language}-${(number % casts.length) + 1}/${Math.floor(number / casts.length) + 1}`,
      steps: steps.flat(),
    };
  });
}
