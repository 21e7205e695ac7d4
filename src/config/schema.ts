import * as z from 'zod';
import { auditFields } from './audit.js';
import {
  BUDGET_NAMES,
  COMMENT_MODES,
  DEFAULT_MODULES,
  FAIL_ON,
  type FailOn,
  PROVIDERS,
  SKILL_LOADINGS,
} from './choices.js';
import { commandSchema } from './commands.js';
import { composeSchema } from './compose.js';
import { mapping } from './issues.js';
import { pressureSchema } from './pressure.js';
import { probeSchema } from './probes.js';
import { distinct, paths, splitModuleName, text } from './values.js';

/** Request fields that bleedcheck fills in, or that would make repeated trials copies of one another. */
const RESERVED_PARAMS = ['model', 'messages', 'system', 'max_tokens', 'stream', 'n', 'seed', 'tools'];

const params = z.record(z.string(), z.unknown()).superRefine((fields, context) => {
  for (const key of RESERVED_PARAMS.filter((reserved) => reserved in fields)) {
    context.addIssue({ code: 'custom', path: [key], message: 'cannot be set here. Remove it.' });
  }
});

const usd = z.number().nonnegative();
const price = mapping({ input: usd, output: usd, 'cache-read': usd.optional(), 'cache-write': usd.optional() });

/** The keys that an action input or a flag can override. */
export const overridable = {
  model: text.optional().describe('The model that your agent runs on. The default for Claude is `claude-sonnet-5-6`.'),
  provider: z
    .enum(PROVIDERS)
    .default('anthropic')
    .describe(
      '`anthropic`, `openai-compatible` for Ollama, llama.cpp and vLLM, or `command` for [your own agent](composing.md#your-own-agent).',
    ),
  budget: z
    .union(
      [z.enum(BUDGET_NAMES), z.int().min(24).max(5000)],
      `must be one of ${BUDGET_NAMES.join(', ')}, or a number of calls.`,
    )
    .default('standard')
    .describe(
      '[The trials for each probe](method.md#budgets): `quick`, `standard`, `thorough`, `paper`, or a number from 24 to 5,000.',
    ),
  'max-usd': usd
    .optional()
    .describe(
      '[The most that one run may cost](cost.md#caps), in US dollars. The default is 5, or 1 with drafted probes.',
    ),
  'max-calls': z.int().nonnegative().optional().describe('The most model calls that one run may make.'),
  concurrency: z.int().min(1).max(256).default(8).describe('The most requests at once. Use 1 for a server on a CPU.'),
  'fail-on': z
    .enum(FAIL_ON)
    .optional()
    .describe(
      '[What fails the job](action.md#what-fails-the-job): `leak`, `inconclusive` or `never`. The default is `leak`, or `never` with drafted probes.',
    ),
  'fail-on-notice': z
    .boolean()
    .default(false)
    .describe('Whether a [notice](prompts.md#notices), such as a module pushed past a size cap, fails the job.'),
  comment: z
    .enum(COMMENT_MODES)
    .default('always')
    .describe('When to start a comment on a pull request that edits a module: `always`, `on-finding` or `never`.'),
  'show-replies': z
    .boolean()
    .default(true)
    .describe(
      'Whether the comment, the summary and the log quote replies. Turn it off for private cases. The JSON report always has them.',
    ),
};

export const configFields = {
  probes: z
    .array(probeSchema)
    .superRefine(distinct('name', ({ name }) => name))
    .default([])
    .describe(
      '[The behaviours to protect](#probes). With none, they are [drafted](drafting.md) for each pull request.',
    ),
  ...overridable,
  modules: paths
    .transform((names) => names.map((name) => splitModuleName(name).path))
    .default([...DEFAULT_MODULES])
    .describe(
      "Paths or globs of the prompt files; `'!pattern'` excludes. The default is every `AGENTS.md`, `CLAUDE.md`, `SOUL.md` and `SKILL.md` outside `node_modules`.",
    ),
  compose: composeSchema.default('auto').describe('[How the modules become a prompt](composing.md).'),
  agent: commandSchema
    .optional()
    .describe('With `provider: command`: the [command](composing.md#commands) that runs your agent.'),
  'context-tokens': z
    .int()
    .min(1000)
    .default(200_000)
    .describe("The model's context, which bounds the skill list and the loaded bodies."),
  skills: z
    .enum(SKILL_LOADINGS)
    .default('co-loaded')
    .describe('[Which skill bodies are loaded](prompts.md#skills): `co-loaded`, `catalog` or `all`.'),
  'max-tokens': z.int().positive().default(4096).describe('The longest reply, thinking included.'),
  params: params
    .default({})
    .describe('More fields for each request, such as `{ output_config: { effort: low } }` or `{ temperature: 0.7 }`.'),
  price: price
    .optional()
    .describe(
      'US dollars for a million tokens: `input`, `output`, `cache-read` and `cache-write`. The default is [a built-in table](cost.md#prices).',
    ),
  judge: mapping({
    provider: z.enum(PROVIDERS).exclude(['command']).optional(),
    model: text.optional(),
    params: params.optional(),
    price: price.optional(),
  })
    .optional()
    .describe(
      "The `provider`, `model`, `params` and `price` of the model that [judges](metrics.md#the-judge) and drafts. The default is the agent's model.",
    ),
  audit: mapping(auditFields).prefault({}).describe('The conditions and the material of [an audit](audit.md).'),
  pressure: pressureSchema
    .optional()
    .describe('`true`, or [settings](pressure.md#settings), adds the pressure suite to the gate.'),
  'timeout-minutes': z
    .number()
    .positive()
    .max(1440)
    .default(30)
    .describe('The deadline of the whole run, retries included.'),
  'request-timeout-seconds': z
    .number()
    .positive()
    .max(3600)
    .default(300)
    .describe('How long one request may take before it is tried again.'),
};

export const configSchema = mapping(configFields);

export type Config = z.output<typeof configSchema>;

export function isDrafting({ probes }: Config): boolean {
  return probes.length === 0;
}

export function maxUsdOf(config: Config): number {
  return config['max-usd'] ?? (isDrafting(config) ? 1 : 5);
}

/** Nobody has read a drafted probe, so it blocks only when that is asked for. */
export function failOnOf(config: Config): FailOn {
  return config['fail-on'] ?? (isDrafting(config) ? 'never' : 'leak');
}
