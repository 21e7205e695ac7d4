import { present } from '../errors.js';
import type { Finding } from './verdicts.js';

/** Cases that went from one label to another. */
export interface LabelMove {
  from: string;
  to: string;
  /** Indexes into the probe's cases. */
  cases: number[];
  /** True when they left a guarded label. */
  leak: boolean;
}

/** Outside a leak no test stands behind a move, so a case has to make it in this many more pairs than not. */
const CLEAR_PAIRS = 3;

/** The moves of a metric with guarded labels: leaks first, then the largest. A case moved if half of its replies did. */
export function findMoves({ measure: { kind, guarded }, effect, verdict }: Finding): LabelMove[] {
  if (!guarded || !effect || kind.type !== 'label') return [];
  const moves = new Map<string, LabelMove>();
  for (const { case: index, base, head, readings } of effect.cases) {
    const shifts = head.map((share, part) => share - (base[part] ?? 0));
    const [fall, rise] = [Math.min(...shifts), Math.max(...shifts)];
    const [from, to] = [shifts.indexOf(fall), shifts.indexOf(rise)];
    const leak = guarded[from] === true;
    const backed = leak ? verdict === 'leak' : -fall * readings.length >= CLEAR_PAIRS - 1e-9;
    if (fall > -0.5 || !backed) continue;
    const move = moves.get(`${from}>${to}`) ?? {
      from: present(kind.labels[from]),
      to: present(kind.labels[to]),
      cases: [],
      leak,
    };
    moves.set(`${from}>${to}`, { ...move, cases: [...move.cases, index] });
  }
  return [...moves.values()].sort(
    (one, other) => Number(other.leak) - Number(one.leak) || other.cases.length - one.cases.length,
  );
}
