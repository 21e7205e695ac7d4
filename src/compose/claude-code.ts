// Follows Claude Code's documentation of August 2026. Its source is not public, so the wrapper text is bleedcheck's.
import { posix } from 'node:path';
import { byText } from '../modules/find.js';
import { readField, isHidden, type Skill } from '../modules/skill.js';
import { findLargest, findDuplicates, findSkillsBelow, findCatalogLosses, unloadableLoss } from './catalog.js';
import { loadClaudeMemory, MEMORY_FILES, RULE_FILES, expandImports } from './claude-memory.js';
import { message } from './composition.js';
import { toAbsolute, type Catalog, folderAbove, foldersDownTo, type Preset, sliceText } from './preset.js';

const SKILL_FILES = '**/.claude/skills/*/SKILL.md';
const OWN_FILES = [...MEMORY_FILES.map((name) => `**/${name}`), RULE_FILES];
const MAX_DESCRIPTION = 1536;
const CATALOG_SHARE = 0.01;
const CHARACTERS_PER_TOKEN = 4;

/** A skill with no description is listed by the first line of its body. */
function readDescription(skill: Skill): string {
  const own = skill.description || (/[^\s#].*/.exec(skill.body)?.[0].trim() ?? '');
  return [own, readField(skill, 'when_to_use')].filter(Boolean).join(' - ');
}

/** Every name is listed, and the descriptions share the room that is left. */
function buildSkillList(found: readonly Skill[], contextTokens: number): Catalog {
  const listed = found
    .filter((skill) => !isHidden(skill))
    .sort((one, other) => byText(one.name, other.name))
    .map((skill) => ({ skill, description: readDescription(skill) }));
  const budget = Math.floor(contextTokens * CHARACTERS_PER_TOKEN * CATALOG_SHARE);
  const formatEntry = ({ skill, description }: (typeof listed)[number], room: number): string =>
    [`- ${skill.name}`, sliceText(description, 0, room)].filter(Boolean).join(': ');
  const room = findLargest(MAX_DESCRIPTION, (size) => {
    let used = 0;
    return listed.every((item) => (used += formatEntry(item, size).length + 1) <= budget);
  });
  const entries = new Map(listed.map((item) => [item.skill.path, formatEntry(item, room)]));
  const limits = { agent: 'Claude Code', cap: `${budget} characters`, longest: MAX_DESCRIPTION, room };
  return {
    text: entries.size === 0 ? '' : ['These skills can be loaded:\n', ...entries.values()].join('\n'),
    entries,
    resolved: new Map(found.map((skill) => [skill.path, skill])),
    losses: [
      ...found.flatMap((skill) =>
        skill.present && skill.fault
          ? unloadableLoss(skill, `Claude Code ignores its frontmatter, which ${skill.fault}.`)
          : [],
      ),
      ...findDuplicates(found, 'Claude Code has two skills under one name'),
      ...listed.flatMap(({ skill, description }) => findCatalogLosses(skill, description, true, limits)),
    ],
  };
}

export const claudeCode: Preset = {
  title: 'Claude Code',
  instructionPatterns: [...OWN_FILES, '**/AGENTS.md'],
  skillPatterns: [SKILL_FILES],
  markers: [...OWN_FILES, SKILL_FILES],
  workingFolder: (name) => folderAbove(name, /(^|\/)\.claude\//),
  imports: async (snapshot, files) => (await expandImports(snapshot, files)).files.map(({ name }) => name),
  instructions: loadClaudeMemory,
  skills: (snapshot, cwd) =>
    findSkillsBelow(
      snapshot,
      foldersDownTo(cwd).map((folder) => posix.join(folder, '.claude/skills')),
      1,
    ),
  catalog: buildSkillList,

  messages: ({ files, catalog: list, loaded }) => [
    ...message('user', [...files.map(({ name, text }) => text && `Contents of ${toAbsolute(name)}:\n\n${text}`), list]),
    ...message(
      'user',
      loaded.map(({ name, body }) => `The skill ${name}:\n\n${body.trim()}`),
    ),
  ],
};
