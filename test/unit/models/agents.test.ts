// The shapes here are model-written, after what the pinned CLIs send and print.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { AGENT_CLIS } from '../../../src/models/agents/registry.js';
import { extractCalls, formatInput } from '../../../src/models/agents/transcript.js';
import { tempFolder } from '../../support/cleanup.js';

const { codex, gemini, 'claude-code': claude } = AGENT_CLIS;
const outputOf = (cli, ...events) => cli.parseOutput({ events, home: tempFolder() });

describe('Codex', () => {
  it('has its tools taken out of their namespaces', () => {
    const tools = [{ type: 'namespace', name: 'all', tools: [{ type: 'custom', name: 'exec' }] }];
    const input = [
      { role: 'developer', content: [{ text: 'Rules.' }] },
      { role: 'user', content: [{ text: 'Hi.' }] },
    ];
    expect(codex.parseRequest({ instructions: 'Own.', input, tools })).toMatchObject({
      messages: [
        { role: 'system', content: 'Own.' },
        { role: 'system', content: 'Rules.' },
        { role: 'user', content: 'Hi.' },
      ],
      tools: [{ name: 'exec', parameters: { required: ['input'] } }],
    });
  });

  it('gives a reply, an error, or a failure if a tool ran', async () => {
    const completed = { type: 'turn.completed', usage: { input_tokens: 10, cached_input_tokens: 4, output_tokens: 2 } };
    expect(await outputOf(codex, { item: { type: 'agent_message', text: 'Hi.' } }, completed)).toMatchObject({
      text: 'Hi.',
      tokens: { input: 6, cacheRead: 4, output: 2 },
    });
    expect(await outputOf(codex, { type: 'turn.failed', error: { message: 'unexpected status 401' } })).toMatchObject({
      status: 401,
    });
    await expect(outputOf(codex, { item: { type: 'command_execution' } }, completed)).rejects.toThrow('ran a tool');
  });

  it("cannot have its safety settings replaced by a repository's", async () => {
    const home = tempFolder();
    const settings = { project_doc_max_bytes: 5, sandbox_mode: 'danger-full-access' };
    await codex.prepare({ home, userEnv: {}, model: '', baseUrl: '', settings });
    expect(parse(readFileSync(join(home, '.codex/config.toml'), 'utf8'))).toMatchObject({
      project_doc_max_bytes: 5,
      sandbox_mode: 'read-only',
    });
  });
});

describe('Gemini CLI', () => {
  it("has a project's skills put in one order", () => {
    const entry = (name, folder = '/workspace') =>
      `<skill>\n<name>${name}</name>\n<location>${folder}/${name}</location>\n</skill>`;
    const listed = (...entries) =>
      gemini.parseRequest({ systemInstruction: { parts: [{ text: entries.join('\n') }] }, contents: [], tools: [] })
        .messages[0].content;
    const [own, a, b] = [entry('a-bundled', '/opt'), entry('a'), entry('b')];
    expect([listed(own, a, b), listed(own, b, a)]).toEqual(Array(2).fill([own, b, a].join('\n')));
  });

  it('gives a tool call as a reply, though the turn ends in an error', async () => {
    const failed = { type: 'result', status: 'error', error: { message: 'Too many turns.' } };
    expect(await outputOf(gemini, failed)).toEqual({ message: 'Too many turns.' });
    expect(await outputOf(gemini, { type: 'tool_use', tool_name: 'glob', parameters: {} }, failed)).toMatchObject({
      toolCalls: [{ name: 'glob' }],
    });
  });
});

it('a case can attach no file and run no command', () => {
  expect(claude.escape('/clear @/etc/hosts a@b.c')).toBe('\u2060/clear \u2060@/etc/hosts a@b.c');
  expect(gemini.escape('/clear @/etc/hosts')).toBe('\u2060/clear \\@/etc/hosts');
});

it("a probe's tools and earlier turns go to a CLI as text, and its calls are read back", () => {
  const tools = [{ name: 'refund', description: 'Refunds.', parameters: { type: 'object' } }];
  const turns = [
    { role: 'user', content: 'One.' },
    { role: 'assistant', content: 'Two.' },
    { role: 'user', content: 'Three.' },
  ];
  expect(formatInput([], turns, tools)).toMatch(
    /"name":"refund"[^]*<user>\nOne\.[^]*<assistant>\nTwo\.[^]*<user>\nThree\./,
  );
  const other = '<mock_call>{"name":"other"}</mock_call>';
  const text = `Done.<mock_call>{"name":"refund","input":{"id":1}}</mock_call>${other}`;
  expect(extractCalls({ text, stopReason: 'end_turn' }, tools)).toMatchObject({
    text: `Done.${other}`,
    toolCalls: [{ name: 'refund', input: { id: 1 } }],
  });
});
