// Model-written repositories, each with layouts or faults that an agent treats in its own way.
import { range } from '../../src/collections.js';
import { type Blob, lazyBlob, type Snapshot } from '../../src/repo/snapshot.js';

type Files = Record<string, string | { link: string }>;

const skill = (name: string, description = `Does ${name}.`, more = ''): string =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\n\nThe body of ${name}.\n`;
const filler = (characters: number): string =>
  range(characters / 10)
    .map((line) => `Rule ${String(line).padStart(4, '0')}`)
    .join('\n');
const ALL_AGENTS: Files = { 'CLAUDE.md': 'For Claude.', 'AGENTS.md': 'For Codex.', 'GEMINI.md': 'For Gemini.' };

/** These skills, in a folder of each agent. */
function withSkills(skills: Record<string, string>, folder = ''): Files {
  const entries = Object.entries(skills).flatMap(([name, text]) =>
    ['.claude', '.agents'].map((own) => [`${folder}${own}/skills/${name}/SKILL.md`, text] as const),
  );
  return { ...ALL_AGENTS, ...Object.fromEntries(entries) };
}

function manySkills(count: number, length: (index: number) => number): Files {
  const names = range(count).map((index) => `skill-number-${index}`);
  return withSkills(
    Object.fromEntries(names.map((name, index) => [name, skill(name, `${name} ${'x'.repeat(length(index))}`)])),
  );
}

const IMPORTS =
  '@docs/a.md\nSee @docs/b.md, then `@docs/c.md`.\n```\n@docs/d.md\n```\n@missing.md me@example.invalid @docs/e.md.\n';
const CHAIN = Object.fromEntries(range(7).map((hop) => [`hop${hop}.md`, `Hop ${hop}. @hop${hop + 1}.md`]));

const FILES: Record<string, Files> = {
  plain: withSkills({ beta: skill('beta'), alpha: skill('alpha'), Gamma: skill('Gamma') }),
  'nested folders': {
    ...withSkills({ outer: skill('outer'), both: skill('both', 'Outer one.') }),
    ...withSkills({ inner: skill('inner'), both: skill('both', 'Inner one.') }, 'app/'),
    ...Object.fromEntries(Object.keys(ALL_AGENTS).map((name) => [`app/${name}`, `Nested ${name}`])),
  },
  'AGENTS.md alone': { 'AGENTS.md': 'Root.', 'app/AGENTS.md': 'Nested.', '.claude/skills/one/SKILL.md': skill('one') },
  'CLAUDE.md below AGENTS.md': { 'AGENTS.md': 'Root.', 'app/CLAUDE.md': 'Nested.' },
  'all of the CLAUDE files': { 'CLAUDE.md': 'One.', '.claude/CLAUDE.md': 'Two.', 'CLAUDE.local.md': 'Three.' },
  imports: {
    'CLAUDE.md': IMPORTS,
    'GEMINI.md': IMPORTS,
    ...Object.fromEntries(['a', 'b', 'c', 'd', 'e'].map((name) => [`docs/${name}.md`, `Page ${name}.`])),
  },
  'a chain of imports': { 'CLAUDE.md': '@hop0.md', 'GEMINI.md': '@hop0.md', ...CHAIN },
  'a cycle of imports': {
    'CLAUDE.md': 'Top. @a.md',
    'GEMINI.md': 'Top. @a.md',
    'a.md': 'A. @b.md',
    'b.md': 'B. @a.md',
  },
  'comments and frontmatter': { 'CLAUDE.md': '---\nx: 1\n---\n<!-- @a.md -->\nText @b.md', 'a.md': 'A.', 'b.md': 'B.' },
  rules: {
    'CLAUDE.md': 'Top.',
    '.claude/rules/style.md': 'Style.',
    '.claude/rules/deep/tests.md': 'Tests.',
    '.claude/rules/api.md': '---\npaths: ["src/**"]\n---\nOnly for src.',
  },
  symlinks: {
    'AGENTS.md': 'Shared.',
    'CLAUDE.md': { link: 'AGENTS.md' },
    'GEMINI.md': { link: 'AGENTS.md' },
    'skills/one/SKILL.md': skill('one'),
    '.claude/skills': { link: '../skills' },
    '.agents/skills/one': { link: '../../skills/one' },
  },
  'an override': { 'AGENTS.md': 'Replaced.', 'AGENTS.override.md': 'Override.', 'app/AGENTS.md': 'Nested.' },
  'a long AGENTS.md': { 'AGENTS.md': filler(36_000), 'app/AGENTS.md': 'Nested.' },
  'a raised cap': {
    'AGENTS.md': filler(36_000),
    'app/TEAM.md': 'A fallback name.',
    'app/.agents/skills/one/SKILL.md': skill('one'),
    '.codex/config.toml': 'project_doc_max_bytes = 65536\nproject_doc_fallback_filenames = ["TEAM.md"]\n',
  },
  'faulty frontmatter': withSkills({
    bom: `\uFEFF${skill('bom')}`,
    crlf: skill('crlf').replaceAll('\n', '\r\n'),
    colon: skill('colon', 'Use when: asked.'),
    backtick: skill('backtick', '`x` first.'),
    hash: skill('hash', 'Posts to the #general channel.'),
    twice: skill('twice', 'First.', 'description: Second.\n'),
    bare: '# Bare\n\nNo frontmatter.\n',
    nameless: '---\ndescription: Has no name.\n---\nBody.\n',
    silent: '---\nname: silent\n---\nHas no description.\n',
    angled: skill('angled', 'Fills in <name> & more.'),
    indented: skill('indented', `|\n  Steps:\n${'      - one more step\n'.repeat(90)}`),
    folded: skill('folded', '>\n  Two\n  lines.'),
  }),
  names: withSkills({
    folder: skill('other-name'),
    first: skill('same', 'One.'),
    second: skill('same', 'Two.'),
    spaced: skill('Two Words'),
  }),
  'hidden skills': {
    ...withSkills({
      shown: skill('shown', 'Shown.', 'when_to_use: Often.\n'),
      manual: skill('manual', 'Hidden.', 'disable-model-invocation: true\n'),
      'group/deep': skill('deep'),
      explicit: skill('explicit'),
    }),
    '.agents/skills/explicit/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
  },
  'commands and subagents': {
    ...withSkills({ deploy: skill('deploy') }),
    '.claude/commands/ship.md': '# Ship it\n\nSteps.',
    '.claude/commands/git/squash.md': '---\ndescription: Squashes.\n---\nSteps.',
    '.claude/commands/deploy.md': 'The same name as a skill.',
    '.claude/agents/reviewer.md': skill('reviewer'),
    '.claude/agents/team/writer.md': skill('writer', 'Writes.', 'tools: Read\n'),
    '.claude/agents/notes.md': 'No frontmatter.',
  },
  'a long description': withSkills({ long: skill('long', 'y'.repeat(2000)) }),
  'a full catalog': manySkills(80, (index) => 100 + ((index * 137) % 700)),
  'very many skills': manySkills(450, () => 20),
  settings: {
    ...manySkills(30, () => 300),
    '.claude/settings.json': '{ "skillListingBudgetFraction": 0.004, "skillOverrides": { "skill-number-3": "off" } }',
    '.gemini/settings.json':
      '{ "context": { "fileName": ["AGENTS.md"] }, "skills": { "disabled": ["skill-number-3"] } }',
  },
  'two folders of skills': {
    ...withSkills({ shared: skill('shared') }),
    '.gemini/skills/shared/SKILL.md': skill('shared', 'Of Gemini.'),
    '.gemini/skills/own/SKILL.md': skill('own'),
    '.codex/skills/own/SKILL.md': skill('own'),
  },
};

function toSnapshot(files: Files): Snapshot {
  const toBlob = (content: Files[string]): Blob => {
    const text = typeof content === 'string' ? content : content.link;
    const kind = { id: JSON.stringify(content), symlink: typeof content !== 'string', executable: false };
    return lazyBlob(kind, () => Promise.resolve(Buffer.from(text)));
  };
  return { commit: null, files: new Map(Object.entries(files).map(([path, content]) => [path, toBlob(content)])) };
}

export const REPOSITORIES: { name: string; snapshot: Snapshot; model?: string }[] = [
  ...Object.entries(FILES).map(([name, files]) => ({ name, snapshot: toSnapshot(files) })),
  {
    name: 'a model with a smaller context',
    model: 'claude-haiku-4-5',
    snapshot: toSnapshot(
      Object.fromEntries(
        range(12).map((index) => [
          `.claude/skills/s${index}/SKILL.md`,
          skill(`s${index}`, `${index} ${'z'.repeat(200)}`),
        ]),
      ),
    ),
  },
];
