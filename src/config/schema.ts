import * as z from 'zod';
import { BUDGET_NAMES, COMMENT_MODES, DEFAULT_MODULES, FAIL_ON, PROVIDERS, SKILL_LOADINGS } from './choices.js';
import { commandSchema } from './commands.js';
import { composeSchema } from './compose.js';
import { mapping } from './issues.js';
import { probeSchema } from './probes.js';
import { distinct, paths, splitModuleName, text } from './values.js';

export const DEFAULT_MAX_USD = 5;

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
  'fail-on-notice': z.boolean().default(false),
  comment: z.enum(COMMENT_MODES).default('always'),
};

export const configSchema = mapping({
  ...overridable,
  modules: paths.transform((names) => names.map((name) => splitModuleName(name).path)).default([...DEFAULT_MODULES]),
  compose: composeSchema.default('auto'),
  agent: commandSchema.optional(),
  'context-tokens': z.int().min(1000).default(200_000),
  skills: z.enum(SKILL_LOADINGS).default('co-loaded'),
  'max-tokens': z.int().positive().default(4096),
  params: params.default({}),
  price: mapping({ input: usd, output: usd, 'cache-read': usd.optional(), 'cache-write': usd.optional() }).optional(),
  'timeout-minutes': z.number().positive().max(1440).default(30),
  probes: z
    .array(probeSchema)
    .superRefine(distinct('name', ({ name }) => name))
    .default([]),
});

export type Config = z.output<typeof configSchema>;
