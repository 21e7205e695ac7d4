// The build replaces parts of some packages, and loads others on demand. These runs reach each of them.
import { expect, it } from 'vitest';
import { agentFiles, HARMLESS_EDIT, scorer } from '../support/agent.js';
import { modelServer } from '../support/model-server.js';
import { DUMMY_KEY, runCli } from '../support/process.js';
import { Repository } from '../support/repository.js';

async function sentInputs(files) {
  const model = await modelServer((call) => scorer({ ...call, input: 'Job 1' }));
  const cwd = new Repository(files).write(HARMLESS_EDIT).folder;
  const args = ['check', '--base', 'main', '--budget', 'quick', '--base-url', model.url];
  const { code, stderr } = await runCli(args, { cwd, env: { ANTHROPIC_API_KEY: DUMMY_KEY } });
  expect(code, stderr).toBe(0);
  return new Set(model.calls.map(({ input }) => input));
}

it.each([
  ['Windows-1252', Buffer.from('input\nCaf\xe9 \x93one\x94 for \x805\nTwo\n', 'latin1')],
  ['UTF-16', Buffer.from('\uFEFFinput\nCafé “one” for €5\nTwo\n', 'utf16le')],
])('the built CLI reads cases saved as %s', async (_, bytes) => {
  const files = { ...agentFiles({}, { cases: 'jobs.csv' }), 'jobs.csv': bytes };
  expect(await sentInputs(files)).toEqual(new Set(['Café “one” for €5', 'Two']));
});

it('the built CLI sends requests with a timeout past that of Node’s fetch', async () => {
  expect(await sentInputs(agentFiles({ 'request-timeout-seconds': 600 }))).toContain('Job 11');
});
