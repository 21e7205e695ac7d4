import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { agentFiles, LEAKY_LINE, scorer } from '../../support/agent.js';
import { addRules, past } from '../../support/past.js';
import { DUMMY_KEY, runCli } from '../../support/process.js';

async function project() {
  const { repository, model, commits } = await past([agentFiles(), ...addRules(['Rule 1.', LEAKY_LINE])], scorer);
  const run = (args, key = DUMMY_KEY) =>
    runCli(args, { cwd: repository.folder, env: { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: model.url } });
  return { run, commits, read: (name) => readFileSync(join(repository.folder, name), 'utf8') };
}

it('history plans with no key, exits 2 at a cap, and then finishes', async () => {
  const { run, read } = await project();
  expect(await run(['history', '--plan'], '')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('at most 144 calls'),
  });
  expect(await run(['history'], '')).toMatchObject({ code: 2, stderr: expect.stringContaining('ANTHROPIC_API_KEY') });
  expect((await run(['history', '--max-calls', '10'])).code).toBe(2);
  expect(await run(['history', '--html', 'out.html'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 of 2 commits would have been blocked'),
  });
  expect(read('out.html')).toContain('<svg');
});

it('drift exits 1 on a leak, and its saved report renders again', async () => {
  const { run, commits } = await project();
  const cause = expect.stringContaining(commits[2].slice(0, 7));
  expect(await run(['drift', '--since', '2026-03-02', '--json', 'out.json'])).toMatchObject({ code: 1, stdout: cause });
  expect(await run(['report', 'out.json'])).toMatchObject({ stdout: cause });
});
