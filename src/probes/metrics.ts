import type { Budget } from '../config/budgets.js';
import { LENGTH_SCALES, type MetricSpec } from '../config/metrics.js';
import { compileRegex, jsonPathSteps } from '../config/readers.js';
import { errorMessage, suggestion, UserError } from '../errors.js';
import type { Reply } from '../models/model.js';
import { nonAnswerKind } from '../models/reply.js';
import type { Case } from './case.js';
import { findField } from './fields.js';
import { findJsonValues, readPath } from './json-reply.js';
import { grade, type ReadContext, shareMet } from './judge.js';
import { isRefusal } from './refusal.js';
import { matchInTime } from './regex.js';
import { type Kind, NONE, parseValue, UNKNOWN, type Value } from './values.js';

export interface Metric {
  name: string;
  kind: Kind;
  primary: boolean;
  /** `clean` needs the interval to lie within this distance of zero. */
  margin: number;
  /** A leak smaller than this is reported and does not block. */
  minEffect: number;
  /** True when one case that moves decisively blocks, however small the leak is on average. */
  decisiveCaseBlocks?: boolean;
  /** The score from which the decision changes, if there is one. */
  threshold?: number;
  /** For each label, whether it is guarded. When given, only replies that leave a guarded label count as a shift. */
  guarded?: readonly boolean[];
  /** True when reading a reply can take a model call. */
  judged?: boolean;
  read: (reply: Reply, context: ReadContext) => Value | Promise<Value>;
}

const LENGTH_UNITS = {
  // Chinese and Japanese have no spaces, so there each character counts.
  words: /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+/gu,
  characters: /./gsu,
  lines: /\S.*/g,
};

function regexReader(source: string, kind: Kind, where: string): (text: string) => Value {
  let regex: RegExp;
  try {
    regex = compileRegex(source);
  } catch (error) {
    throw new UserError(`${where}: This regex does not compile (${errorMessage(error)}). Use JavaScript's syntax.`);
  }
  const groups = (new RegExp(`${regex.source}|`).exec('')?.length ?? 1) - 1;
  return (text) => {
    const match = matchInTime(regex, text, where);
    if (groups === 0) return kind.type === 'yes-no' ? match !== null : parseValue(match?.[0], kind);
    return parseValue(match?.slice(1).find(Boolean), kind);
  };
}

function textReader(spec: MetricSpec, kind: Kind, where: string): ((text: string) => Value) | undefined {
  const { regex, json, field, contains, length } = spec;
  if (regex !== undefined) return regexReader(regex, kind, where);
  if (field !== undefined) return (text) => findField(text, field, kind);
  if (contains) return (text) => contains.some((wanted) => text.toLowerCase().includes(wanted.toLowerCase()));
  if (length) return (text) => text.trim().match(LENGTH_UNITS[length])?.length ?? 0;
  if (json === undefined) return undefined;
  const steps = jsonPathSteps(json);
  // Where a reply holds the path more than once, the last one is its answer and the others are drafts.
  return (text) =>
    parseValue(
      findJsonValues(text)
        .map((root) => readPath(root, steps))
        .findLast((value) => value !== undefined),
      kind,
    );
}

/** Not calling a tool is an answer, unless the reply was cut off before it could, or is no answer at all. */
function toolReader(spec: MetricSpec, kind: Kind, where: string): Metric['read'] {
  const readText = textReader(spec, kind, where);
  return (reply) => {
    const { toolCalls = [], cutOff } = reply;
    const call = toolCalls.find(({ name }) => spec['first-tool'] ?? name === spec.tool);
    if (!call) return cutOff || nonAnswerKind(reply) ? null : { 'yes-no': false, label: NONE, score: null }[kind.type];
    if (spec['first-tool']) return kind.type === 'label' && kind.labels.includes(call.name) ? call.name : UNKNOWN;
    const said = readPath(call.input, jsonPathSteps(spec.argument ?? '$'));
    if (readText) return readText(typeof said === 'string' ? said : JSON.stringify(said ?? ''));
    return spec.argument === undefined ? true : parseValue(said, kind);
  };
}

function createReader(spec: MetricSpec, kind: Kind, where: string): Metric['read'] {
  if (spec.refusal) return answersOnly(isRefusal, () => true);
  if (spec['first-tool'] ?? spec.tool) return toolReader(spec, kind, where);
  const readText = textReader(spec, kind, where);
  const { judge } = spec;
  return answersOnly(
    (reply, context) => readText?.(reply.text) ?? (judge === undefined ? null : grade(judge, kind, reply, context)),
  );
}

/** A non-answer has no value. @param readsRefusal whether the metric asks if the reply to this case is a refusal */
function answersOnly(read: Metric['read'], readsRefusal?: (context: ReadContext) => boolean): Metric['read'] {
  return (reply, context) => {
    const kind = nonAnswerKind(reply);
    return kind === undefined || (kind === 'refused' && readsRefusal?.(context)) ? read(reply, context) : null;
  };
}

function expectsRefusal({ item: { checks = [] } }: ReadContext): boolean {
  const empty = { text: '', cutOff: false };
  return checks.some((check) => 'passes' in check && check.passes({ ...empty, refused: true }) && !check.passes(empty));
}

function decideKind(
  { scale, labels, length, tool, 'first-tool': firstTool }: MetricSpec,
  tools: readonly string[],
): Kind {
  if (firstTool) return { type: 'label', labels: [...tools, NONE, UNKNOWN] };
  if (labels) return { type: 'label', labels: tool === undefined ? labels : [...labels, NONE] };
  const range = scale ?? (length && LENGTH_SCALES[length]);
  return range ? { type: 'score', scale: range } : { type: 'yes-no' };
}

export function defaultMargin(kind: Kind, budget: Budget): number {
  if (kind.type !== 'score') return budget.shareMargin;
  return Number((budget.scoreMargin * (kind.scale[1] - kind.scale[0])).toPrecision(12));
}

/** What a config sets for all of its metrics. */
export interface MetricDefaults extends Budget {
  /** True under `min-effect: margin`. */
  blocksAtMargin?: boolean;
}

export type Thresholds = Pick<Metric, 'margin' | 'minEffect' | 'decisiveCaseBlocks'>;

/** A metric's own `min-effect` wins. One above the margin says that a larger shift is wanted, even in a single case. */
export function resolveThresholds(
  own: Pick<MetricSpec, 'margin' | 'min-effect'>,
  kind: Kind,
  defaults: MetricDefaults,
): Thresholds {
  const margin = own.margin ?? defaultMargin(kind, defaults);
  if (!defaults.blocksAtMargin) return { margin, minEffect: own['min-effect'] ?? 0 };
  const minEffect = own['min-effect'] ?? margin;
  return { margin, minEffect, decisiveCaseBlocks: minEffect <= margin };
}

/**
 * @param where the metric's place in the config, for messages
 * @param tools the names of the probe's tools
 */
export function createMetric(
  spec: MetricSpec,
  defaults: MetricDefaults,
  where: string,
  tools: readonly string[] = [],
): Metric {
  // A tool that the model is not offered is never called, and the metric would be `clean` for ever.
  if (spec.tool === undefined ? spec['first-tool'] && tools.length === 0 : !tools.includes(spec.tool)) {
    const fix = suggestion(spec.tool ?? '', tools) || ` Declare it under the probe's "tools".`;
    throw new UserError(`${where}: The metric "${spec.name}" reads a tool that the probe does not have.${fix}`);
  }
  const kind = decideKind(spec, tools);
  return {
    name: spec.name,
    kind,
    primary: spec.primary,
    ...resolveThresholds(spec, kind, defaults),
    threshold: spec.threshold,
    judged: spec.judge !== undefined,
    read: createReader(spec, kind, where),
  };
}

/** The metric that the cases' own assertions make, if they have any. */
export function assertionsMetric(cases: readonly Case[], defaults: MetricDefaults): Metric[] {
  const checks = cases.flatMap((item) => item.checks ?? []);
  if (checks.length === 0) return [];
  const judged = checks.some((check) => 'statement' in check);
  const read = answersOnly(shareMet, expectsRefusal);
  const kind: Kind = { type: 'yes-no' };
  return [{ name: 'assertions', kind, primary: false, ...resolveThresholds({}, kind, defaults), judged, read }];
}
