import * as z from 'zod';
import { messageOf } from '../errors.js';
import { composeName, composeSchema } from './compose.js';
import { mapping } from './issues.js';
import { compileRegex, JSON_PATH } from './readers.js';
import { distinct, folder, path, paths, text } from './values.js';

const MAX_CASES = 10_000;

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

const shared = {
  name: text,
  cases: z.union([path, casesSchema], 'must be the path of a case file, or a list of cases.'),
  cwd: folder.optional(),
  'stand-ins': z
    .record(path, z.union([path, mapping({ text: z.string() })], 'must be the path of a committed file, or { text }.'))
    .default({}),
};

const replyProbe = mapping({
  ...shared,
  type: z.literal('reply').default('reply'),
  focal: paths,
  metrics: z
    .array(metric)
    .min(1)
    .superRefine(distinct('name', ({ name }) => name)),
  compose: composeSchema.optional(),
});

const routingProbe = mapping({
  ...shared,
  type: z.literal('routing'),
  compose: composeName.optional(),
  margin: z.number().positive().lt(1).optional(),
  'min-effect': z.number().nonnegative().lt(1).default(0),
});

export const probeSchema = z.discriminatedUnion('type', [replyProbe, routingProbe], {
  error: ({ input }) =>
    typeof input === 'object' && input !== null && 'type' in input ? 'must be reply or routing.' : undefined,
});

export type ProbeSpec = z.output<typeof probeSchema>;
export type RoutingSpec = z.output<typeof routingProbe>;
export type MetricSpec = z.output<typeof metric>;
export type Case = z.output<typeof casesSchema>[number];
