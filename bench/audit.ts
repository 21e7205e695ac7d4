import { stringify } from 'yaml';
import { agentFiles, casesOf, scorer } from '../test/support/agent.js';
import { cleanUp } from '../test/support/cleanup.js';
import { modelServer } from '../test/support/model-server.js';
import { DUMMY_KEY, ROOT } from '../test/support/process.js';
import { Repository } from '../test/support/repository.js';
import { timeProcess } from './speed.js';
import { printTable } from './table.js';

const PROSE = 'The role fits in most ways, with some gaps. '.repeat(23);

/** 1,667 cases, 3 runs and 4 arms, with a prompt of 12 KB and replies of 1 KB. */
export async function benchAudit(): Promise<void> {
  const files = {
    ...agentFiles({ budget: 'paper', 'max-usd': 10_000 }),
    'probes/jobs.yml': stringify(casesOf(1667)),
    'SOUL.md': `# Soul\n\n${PROSE.repeat(12)}\n`,
  };
  const rows = [];
  for (const flags of [[], ['--batch']]) {
    let trials = 0;
    const model = await modelServer((call) => {
      model.calls.length = 0;
      return `${PROSE}${++trials} ${scorer(call)}`;
    });
    const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: model.url };
    const args = [`${ROOT}dist/cli.js`, 'audit', '--json', 'audit.json', '--html', 'audit.html', ...flags];
    const figures = await timeProcess(args, () => ({ cwd: new Repository(files).folder, env }), 1);
    rows.push([`\`${['audit', ...flags].join(' ')}\``, String(trials), ...figures]);
  }
  await cleanUp();
  printTable(`A large audit, whole process on Node ${process.version}`, ['Run', 'Trials', 'Time', 'Peak memory'], rows);
}
