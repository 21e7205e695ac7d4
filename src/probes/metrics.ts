import { type Context, createContext, Script } from 'node:vm';
import type { Budget } from '../config/budgets.js';
import { compileRegex, jsonPathSteps } from '../config/readers.js';
import type { MetricSpec } from '../config/probes.js';
import { UserError } from '../errors.js';
import type { Reply } from '../models/model.js';
import { jsonValuesIn, valueAt } from './json-reply.js';
import { type Kind, type Value, valueOf } from './values.js';

export interface Metric {
  name: string;
  kind: Kind;
  primary: boolean;
  /** `clean` needs the interval to lie within this distance of zero. */
  margin: number;
  /** A leak smaller than this is reported and does not block. */
  minEffect: number;
  /** The score from which the decision changes, if there is one. */
  threshold?: number;
  /** For each label, whether it is guarded. When given, only replies that leave a guarded label count as a shift. */
  guarded?: readonly boolean[];
  read: (reply: Reply) => Value;
}

const REGEX_TIMEOUT_MS = 2000;
const matching = new Script('regex.exec(reply)');
let context: Context | undefined;

/** A script's timeout is the one way to interrupt a regex that backtracks without end. */
function matchInTime(regex: RegExp, reply: string, where: string): RegExpExecArray | null {
  context = Object.assign(context ?? createContext(), { regex, reply });
  try {
    return matching.runInContext(context, { timeout: REGEX_TIMEOUT_MS }) as RegExpExecArray | null;
  } catch {
    throw new UserError(
      `${where}: This regex ran for over ${REGEX_TIMEOUT_MS / 1000} s on one reply. Remove nested repeats such as (a+)+.`,
    );
  }
}

function regexReader(source: string, kind: Kind, where: string): Metric['read'] {
  const regex = compileRegex(source);
  const groups = (new RegExp(`${regex.source}|`).exec('')?.length ?? 1) - 1;
  return ({ text }) => {
    const match = matchInTime(regex, text, where);
    if (groups === 0) return kind.type === 'yes-no' ? match !== null : valueOf(match?.[0], kind);
    return valueOf(match?.slice(1).find(Boolean), kind);
  };
}

/** Where a reply holds the path more than once, the last one is its answer and the others are drafts. */
function jsonReader(path: string, kind: Kind): Metric['read'] {
  const steps = jsonPathSteps(path);
  return ({ text }) => {
    const said = jsonValuesIn(text).map((root) => valueAt(root, steps));
    return valueOf(
      said.findLast((value) => value !== undefined),
      kind,
    );
  };
}

function kindOf({ scale, labels }: MetricSpec): Kind {
  if (scale) return { type: 'score', scale };
  return labels ? { type: 'label', labels } : { type: 'yes-no' };
}

export function defaultMargin(kind: Kind, budget: Budget): number {
  if (kind.type !== 'score') return budget.shareMargin;
  return Number((budget.scoreMargin * (kind.scale[1] - kind.scale[0])).toPrecision(12));
}

/** @param where the metric's place in the config, for messages */
export function metricOf(spec: MetricSpec, budget: Budget, where: string): Metric {
  const kind = kindOf(spec);
  return {
    name: spec.name,
    kind,
    primary: spec.primary,
    margin: spec.margin ?? defaultMargin(kind, budget),
    minEffect: spec['min-effect'],
    threshold: spec.threshold,
    read: spec.regex === undefined ? jsonReader(spec.json ?? '$', kind) : regexReader(spec.regex, kind, where),
  };
}
