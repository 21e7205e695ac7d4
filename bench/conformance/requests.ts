// Reads the instruction files and the skill entries out of a prompt's text: an agent's own, or a preset's.
import type { AgentName } from '../../src/models/agents/registry.js';

export interface Loaded {
  /** The instruction files, in order. Codex joins them without names, so for it this is their text. */
  files: string[];
  /** The entries for skills, commands and subagents, in order. */
  entries: Entry[];
}

export interface Entry {
  name: string;
  text: string;
}

export function collapse(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function findAll(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([whole, first = whole]) => first);
}

function splitList(list = ''): Entry[] {
  return `\n${list}`
    .split(/\n- /)
    .slice(1)
    .map((entry) => ({ name: /^.*?(?=: | \(|$)/m.exec(entry)?.[0] ?? '', text: collapse(entry) }));
}

function readClaudeCode(text: string): Loaded {
  const files = findAll(text, /^Contents of \/workspace\/(.*?)(?: \([^()]*\))?:$/gm);
  // It loads rules in the order in which the disk lists them.
  const firstRule = files.findIndex((name) => name.includes('.claude/rules/'));
  const rules = firstRule === -1 ? [] : files.splice(firstRule).sort();
  const subagents =
    /(?:Available agent types.*|These subagents can be started):\n([^]*?)(?:\n\nWhen you launch|\n\nThese skills|$)/;
  const skills = /(?:for use with the Skill tool|These skills can be loaded):\n([^]*?)(?:\n\nToday's date|\n\n<|$)/;
  return {
    files: [...files, ...rules],
    entries: [subagents, skills].flatMap((list) => splitList(list.exec(text)?.[1]?.replace(/ \(Tools: .*\)$/gm, ''))),
  };
}

function readCodex(text: string): Loaded {
  return {
    files: findAll(text, /^<INSTRUCTIONS>\n([^]*)\n<\/INSTRUCTIONS>/gm).map(collapse),
    entries: [...text.matchAll(/^- (.*): \(file: (?:r\d+|\/workspace\/.*?skills)\/(.*)\)$/gm)].map(
      ([, name = '', path]) => ({
        name,
        text: `${name} ${path ?? ''}`,
      }),
    ),
  };
}

function readGemini(text: string): Loaded {
  const skill = /<skill>\s*<name>(.*?)<\/name>\s*<description>([^]*?)<\/description>\s*<location>(.*?)<\/location>/g;
  return {
    files: findAll(text, /(?:^--- Context from: \/workspace\/|<!-- Imported from: )(.*?) --[->]/gm),
    entries: [...text.matchAll(skill)].map(([, name = '', ...rest]) => ({
      name,
      text: collapse([name, ...rest].join(' ')),
    })),
  };
}

export const READERS: Record<AgentName, (text: string) => Loaded> = {
  'claude-code': readClaudeCode,
  codex: readCodex,
  gemini: readGemini,
};
