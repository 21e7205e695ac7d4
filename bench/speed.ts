import { median } from 'simple-statistics';
import { stringify } from 'yaml';
import type { Report } from '../src/index.js';
import { PullRequest } from '../test/support/action.js';
import { agentFiles, casesOf, HARMLESS_EDIT, replyWith, SCORE, scorer } from '../test/support/agent.js';
import { cleanUp } from '../test/support/cleanup.js';
import { changed } from '../test/support/gate.js';
import { type ProcessOptions, ROOT, runNode } from '../test/support/process.js';
import type { Files } from '../test/support/repository.js';
import { printTable } from './table.js';

const REPEATS = 7;
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error("\\n"+process.resourceUsage().maxRSS))';

/** The median time and peak memory of a whole Node process, from start to exit. */
export async function timeProcess(
  args: string[],
  prepare: () => ProcessOptions,
  repeats = REPEATS,
): Promise<[string, string]> {
  const [seconds, mebibytes]: [number[], number[]] = [[], []];
  for (let repeat = 0; repeat < repeats; repeat++) {
    const options = prepare();
    const started = performance.now();
    const { code, stdout, stderr } = await runNode(['--import', REPORT_MEMORY, ...args], options);
    seconds.push((performance.now() - started) / 1000);
    if (code !== 0) throw new Error(`The timed process failed.\n${stdout}${stderr}`);
    mebibytes.push(Number(stderr.trim().split('\n').at(-1)) / 1024);
  }
  return [`${median(seconds).toFixed(2)} s`, `${median(mebibytes).toFixed(0)} MiB`];
}

async function timeAction(name: string, cases: number, change: Files): Promise<string[]> {
  const base = { ...agentFiles({ budget: 'paper' }), 'probes/jobs.yml': stringify(casesOf(cases)) };
  const pull = await PullRequest.open(base, change, scorer);
  const figures = await timeProcess([`${ROOT}dist/action.js`], () => pull.prepare());
  return [name, String(pull.model.calls.length / REPEATS), ...figures];
}

/** The agent is a shell script that writes a file and answers at once. */
async function timeOwnAgent(files: number): Promise<string[]> {
  const others = Array.from({ length: files }, (_, index): [string, string] => [
    `src/part-${index % 60}/file-${index}.txt`,
    `Line of file ${index}.\n`.repeat(100),
  ]);
  const base = {
    ...agentFiles({ provider: 'command', agent: { command: 'sh agent.sh' }, budget: 'paper' }, { metrics: [SCORE] }),
    'probes/jobs.yml': stringify(casesOf(4)),
    ...Object.fromEntries(others),
    'agent.sh': `touch memory; printf '%s' '${JSON.stringify({ text: replyWith(3) })}'`,
  };
  const cwd = changed(base, HARMLESS_EDIT).folder;
  const args = [`${ROOT}dist/cli.js`, 'check', '--base', 'main', '--head', 'feature', '--no-cache'];
  const { usage } = JSON.parse((await runNode([...args, '--json', '-'], { cwd })).stdout) as Report;
  const figures = await timeProcess(args, () => ({ cwd }));
  return [`\`check\` with \`provider: command\`, on ${files} files`, String(usage.calls), ...figures];
}

export async function benchSpeed(): Promise<void> {
  const rows = [
    ['Node itself, doing nothing', '0', ...(await timeProcess(['--eval', '0'], () => ({ cwd: ROOT })))],
    await timeAction('The action, no module edited', 12, { 'README.md': 'Changed.\n' }),
    await timeAction('The action, 12 cases', 12, HARMLESS_EDIT),
    await timeAction('The action, 120 cases', 120, HARMLESS_EDIT),
    await timeOwnAgent(3000),
    ['`demo`', '0', ...(await timeProcess([`${ROOT}dist/cli.js`, 'demo'], () => ({ cwd: ROOT })))],
  ];
  await cleanUp();
  printTable(
    `Whole process on Node ${process.version}, median of ${REPEATS}`,
    ['Run', 'Calls', 'Time', 'Peak memory'],
    rows,
  );
}
