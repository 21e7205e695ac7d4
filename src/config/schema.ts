import * as z from 'zod';
import { messageOf } from '../errors.js';
import { BUDGET_NAMES, COMMENT_MODES, DEFAULT_MODULES, FAIL_ON, PROVIDERS, SKILL_LOADINGS } from './choices.js';
import { mapping } from './issues.js';
import { compileRegex, JSON_PATH } from './readers.js';

export const DEFAULT_MAX_USD = 5;
const MAX_CASES = 10_000;

const text = z.string().regex(/\S/, 'is empty. Fill it in.');

const path = text
  .refine((value) => !/^\/|(^|\/)\.\.(\/|$)/.test(value), 'must be a path from the repository\'s root, with no "..".')
  .transform((value) => value.replace(/^(\.\/)+/, ''));

const paths = z
  .union([path, z.array(path).min(1)], 'must be a path or a list of paths.')
  .transform((value) => [value].flat());

/** Refuses a list in which two items have one name. */
function distinct<Item>(key: string, nameOf: (item: Item) => string) {
  return (items: Item[], context: z.RefinementCtx): void => {
    const seen = new Set<string>();
    items.forEach((item, index) => {
      const name = nameOf(item);
      const message = `repeats the ${key} "${name}". Give each its own.`;
      if (seen.has(name)) context.addIssue({ code: 'custom', path: [index], message });
      seen.add(name);
    });
  };
}

export const casesSchema = z
  .array(
    z.union(
      [text, mapping({ id: text.optional(), input: text }, ' Put quotes around text that holds ": ".')],
      'must be text or { id, input }. Put quotes around a bare number.',
    ),
  )
  .min(1)
  .max(MAX_CASES)
  .transform((items) =>
    items.map((item, index) => {
      const { id = `case-${index + 1}`, input } = typeof item === 'string' ? { input: item } : item;
      return { id, input };
    }),
  )
  .superRefine(distinct('id', ({ id }) => id));

const regex = text.superRefine((source, context) => {
  try {
    compileRegex(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `does not compile (${messageOf(error)}). Use JavaScript's syntax.` });
  }
});

const metric = mapping({
  name: text.refine((name) => name !== 'readable', 'is the name of a built-in metric. Choose another.'),
  json: text.regex(JSON_PATH, 'must be a path such as score, result.score or items[0].score.').optional(),
  regex: regex.optional(),
  scale: z
    .tuple([z.number(), z.number()], 'must be [lowest, highest], such as [1, 5].')
    .refine(([low, high]) => low < high, 'must be [lowest, highest], such as [1, 5].')
    .optional(),
  labels: z
    .array(z.union([text, z.number(), z.boolean()], 'must be text.').transform(String))
    .min(2)
    .max(50)
    .superRefine(distinct('label', (label) => label.toLowerCase()))
    .optional(),
  threshold: z.number().optional(),
  primary: z.boolean().default(false),
  margin: z.number().positive().optional(),
  'min-effect': z.number().nonnegative().default(0),
}).superRefine((spec, context) => {
  const refuse = (message: string): void => {
    context.addIssue({ code: 'custom', message });
  };
  const [low, high] = spec.scale ?? [0, 1];
  if ((spec.json === undefined) === (spec.regex === undefined)) refuse('needs exactly one of "json" and "regex".');
  if (spec.scale && spec.labels) refuse('has both "scale" and "labels". Keep one.');
  if (spec.threshold !== undefined && !(spec.scale && spec.threshold > low && spec.threshold <= high)) {
    refuse('needs a "scale" that holds its "threshold".');
  }
  for (const key of ['margin', 'min-effect'] as const) {
    if ((spec[key] ?? 0) >= high - low)
      refuse(`has a ${key} that covers its whole range. Keep it under ${high - low}.`);
  }
});

const compose = z.union(
  [z.literal('concat'), mapping({ files: paths })],
  'must be concat or { files: [first.md, second.md] }.',
);

const probe = mapping({
  name: text,
  focal: paths,
  cases: z.union([path, casesSchema], 'must be the path of a case file, or a list of cases.'),
  metrics: z
    .array(metric)
    .min(1)
    .superRefine(distinct('name', ({ name }) => name)),
  compose: compose.optional(),
});

/** Request fields that bleedcheck fills in, or that would make repeated trials copies of one another. */
const RESERVED_PARAMS = ['model', 'messages', 'system', 'max_tokens', 'stream', 'n', 'seed', 'tools'];

const params = z.record(z.string(), z.unknown()).superRefine((fields, context) => {
  for (const key of RESERVED_PARAMS.filter((reserved) => reserved in fields)) {
    context.addIssue({ code: 'custom', path: [key], message: 'cannot be set here. Remove it.' });
  }
});

const usd = z.number().nonnegative();

/** The keys that an action input or a flag can override. */
export const overridable = {
  model: text.optional(),
  provider: z.enum(PROVIDERS).default('anthropic'),
  budget: z
    .union(
      [z.enum(BUDGET_NAMES), z.int().min(24).max(5000)],
      `must be one of ${BUDGET_NAMES.join(', ')}, or a number of calls.`,
    )
    .default('standard'),
  'max-usd': usd.default(DEFAULT_MAX_USD),
  'max-calls': z.int().nonnegative().optional(),
  concurrency: z.int().min(1).max(256).default(8),
  'fail-on': z.enum(FAIL_ON).default('leak'),
  comment: z.enum(COMMENT_MODES).default('always'),
};

export const configSchema = mapping({
  ...overridable,
  modules: paths.default([...DEFAULT_MODULES]),
  compose: compose.default('concat'),
  skills: z.enum(SKILL_LOADINGS).default('co-loaded'),
  'max-tokens': z.int().positive().default(4096),
  params: params.default({}),
  price: mapping({ input: usd, output: usd, 'cache-read': usd.optional(), 'cache-write': usd.optional() }).optional(),
  'timeout-minutes': z.number().positive().max(1440).default(30),
  probes: z
    .array(probe)
    .superRefine(distinct('name', ({ name }) => name))
    .default([]),
});

export type Config = z.output<typeof configSchema>;
export type ProbeSpec = Config['probes'][number];
export type MetricSpec = ProbeSpec['metrics'][number];
export type ComposeSpec = Config['compose'];
export type Case = z.output<typeof casesSchema>[number];
