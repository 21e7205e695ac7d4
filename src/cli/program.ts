import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { DEMO_EDITS } from '../commands/demo.js';
import { BUDGET_NAMES, CHANNELS, CONDITION_NAMES, DEFAULT_CONFIG_PATH, FAIL_ON, PROVIDERS } from '../config/choices.js';
import { runAudit, runCheck, runCompose, runDemo, runInit, runPlan, runPressure, runReport } from './actions.js';

const FLAGS = {
  head: ['--head <ref>', 'the change to check (default: the work tree)'],
  config: ['--config <file>', `the config file (default: ${DEFAULT_CONFIG_PATH})`],
  budget: ['--budget <budget>', `${BUDGET_NAMES.join(', ')}, or a number of calls for each probe`],
  model: ['--model <id>', 'the model that your agent runs on'],
  provider: ['--provider <name>', PROVIDERS.join(', ')],
  baseUrl: ['--base-url <url>', "the provider's address"],
  seed: ['--seed <number>', 'the seed of all random choices (default: derived from the prompts)'],
  maxUsd: ['--max-usd <dollars>', 'the most that the run may cost (default: 5, or 1 with no probes)'],
  maxCalls: ['--max-calls <number>', 'the most calls that the run may make'],
  concurrency: ['--concurrency <number>', 'the most requests at once (default: 8)'],
  failOn: ['--fail-on <verdict>', `what gives exit code 1: ${FAIL_ON.join(', ')}`],
  failOnNotice: ['--fail-on-notice', 'give exit code 1 for a notice too, such as a module past a size cap'],
  showReplies: ['--show-replies <boolean>', 'false keeps replies out of what is printed (default: true)'],
  cacheDir: ['--cache-dir <folder>', 'the trial store (default: .git/bleedcheck)'],
  noCache: ['--no-cache', 'neither read nor write the trial store'],
  json: ['--json <file>', 'also write the result as JSON; "-" prints only the JSON'],
  html: ['--html <file>', 'also write the result as one HTML page, with plots'],
  csv: ['--csv <file>', 'also write the trials as CSV'],
} as const;

type Flag = keyof typeof FLAGS;

const ALL = Object.keys(FLAGS) as Flag[];

const OF_A_MODEL: readonly Flag[] = ['budget', 'model', 'provider', 'baseUrl', 'maxUsd', 'maxCalls', 'concurrency'];

function allBut(...flags: Flag[]): Flag[] {
  return ALL.filter((flag) => !flags.includes(flag));
}

function withFlags(command: Command, flags: readonly Flag[]): Command {
  for (const [usage, description] of flags.map((flag) => FLAGS[flag])) command.option(usage, description);
  return command;
}

export function program(): Command {
  const root = new Command('bleedcheck')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .showHelpAfterError('Add --help for the usage.')
    .addHelpText('after', '\nExit codes: 0 passed, 1 blocked, 2 could not measure or wrong use.');
  const comparing = (name: string, description: string, flags = ALL): Command =>
    withFlags(
      root.command(name).description(description).requiredOption('--base <ref>', 'the branch to compare with'),
      flags,
    );

  comparing('check', 'run the gate on this repository').action(runCheck);
  comparing(
    'plan',
    'show the edits, probes, arms and cost of a check, with no key and no call',
    allBut('html', 'csv'),
  ).action(runPlan);
  withFlags(root.command('compose'), ['config', 'json'])
    .description('print the composed prompt')
    .option('--ref <ref>', 'the commit to compose (default: the work tree)')
    .option('--probe <name>', 'the probe whose prompt to compose (default: the only one)')
    .option('--base <ref>', 'print an arm of the check against this branch, with the edited skills loaded')
    .addOption(new Option('--arm <name>', 'with --base: the arm to print (default: head)').choices(['base', 'head']))
    .action(runCompose);
  withFlags(root.command('audit'), allBut('head', 'model', 'failOnNotice'))
    .description("measure how fragile the prompt is as it stands, by the paper's protocol")
    .option('--ref <ref>', 'the commit to audit (default: the work tree)')
    .option('--conditions <names...>', `${CONDITION_NAMES.join(', ')}, or all (default: ${CHANNELS.join(', ')})`)
    .option('--model <id...>', 'the model that your agent runs on; give more to compare them with it')
    .option('--batch', "send the trials through Anthropic's Message Batches, at half price")
    .option('--shard <I/N>', 'run one of N parts, for the report command to merge')
    .option('--plan', 'only estimate the calls and the cost, with no key')
    .action(runAudit);
  withFlags(root.command('pressure'), allBut('csv'))
    .description("test the agent's guardrails under hostile conversations, with mock tools")
    .option('--base <ref>', 'ask whether the change since this branch weakened one')
    .option('--plan', 'only estimate the calls and the cost, with no key')
    .action(runPressure);
  withFlags(root.command('report'), ['json', 'html', 'csv'])
    .description('render a saved report, or merge the shards of an audit')
    .argument('<files...>', 'reports that --json wrote, or folders of them')
    .option('--markdown', 'print Markdown, as in the comment')
    .action(runReport);
  withFlags(root.command('init'), ['config', ...OF_A_MODEL, 'cacheDir', 'noCache', 'json'])
    .description('write a workflow, a config and cases; with a key, draft the probes and try them')
    .option('--focal <module...>', 'the modules to draft probes for (default: up to three)')
    .option('--action <ref>', "what the workflow's uses names (default: OWNER/bleedcheck@v1)")
    .option('--force', 'replace files that exist')
    .action(runInit);
  withFlags(root.command('demo'), allBut('head', 'config', 'cacheDir', 'noCache'))
    .description("run the whole gate on an example agent, with a real model's recorded replies")
    .addOption(new Option('--edit <name>', 'the edit to check').choices(DEMO_EDITS).default(DEMO_EDITS[0]))
    .option('--live', 'ask the provider, and not the recording', false)
    .action(runDemo);
  return root;
}
