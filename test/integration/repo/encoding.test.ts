import { expect, it } from 'vitest';
import { compose, plan } from '../../../src/index.js';
import { agentFiles, CONFIG, config, HARMLESS_EDIT } from '../../support/agent.js';
import { changed } from '../../support/gate.js';
import { Repository } from '../../support/repository.js';

it('a stray byte in a module spoils one character, as it does for the agent', async () => {
  const rules = Buffer.concat([Buffer.from('Stay calm — 冷静. It'), Buffer.from([0x92]), Buffer.from('s fine.\n')]);
  const { folder } = new Repository({ ...agentFiles(), 'AGENTS.md': rules });
  expect((await compose({ cwd: folder }))[0].content).toContain('Stay calm — 冷静. It\uFFFDs fine.');
});

it.each([
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['Windows-1252', (text) => Buffer.from(text, 'latin1')],
])('a config in %s opens', async (_, encode) => {
  const { folder } = changed({ ...agentFiles(), [CONFIG]: encode(config({}, { name: 'café' })) }, HARMLESS_EDIT);
  expect((await plan({ cwd: folder, base: 'main' })).probes).toMatchObject([{ name: 'café' }]);
});
