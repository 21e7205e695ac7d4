// Follows the source of openai/codex at commit 03478b4b.
import { posix } from 'node:path';
import { byText, moduleAt } from '../modules/find.js';
import type { Skill } from '../modules/skill.js';
import { type Blob, memoise, type Snapshot } from '../repo/snapshot.js';
import {
  findLargest,
  findDuplicates,
  findSkillsBelow,
  findCatalogLosses,
  unloadableLoss,
  whyUnloadable,
} from './catalog.js';
import { message } from './composition.js';
import {
  toAbsolute,
  type Catalog,
  folderAbove,
  foldersDownTo,
  type Instructions,
  type Preset,
  sliceText,
} from './preset.js';

const FILE_NAMES = ['AGENTS.override.md', 'AGENTS.md'];
const SKILL_FOLDERS = ['.agents/skills', '.codex/skills'];
const INSTRUCTION_PATTERNS = FILE_NAMES.map((name) => `**/${name}`);
const SKILL_PATTERNS = SKILL_FOLDERS.map((folder) => `**/${folder}/**/SKILL.md`);
const SKILL_DEPTH = 6;
const MAX_BYTES = 32_768;
const MAX_NAME = 64;
const MAX_DESCRIPTION = 1024;
const CATALOG_SHARE = 0.02;
const BYTES_PER_TOKEN = 4;
const INTRO =
  "## Skills\nWhere a task matches a skill below, open that skill's file and follow it.\n### Available skills";

const measureFile = memoise(async (blob: Blob) => {
  const text = await blob.text();
  return { text, bytes: Buffer.byteLength(text), blank: text.trim() === '' };
});

async function loadInstructions(snapshot: Snapshot, cwd: string): Promise<Instructions> {
  const result: Instructions = { files: [], losses: [] };
  let remaining = MAX_BYTES;
  for (const folder of foldersDownTo(cwd)) {
    const names = FILE_NAMES.map((name) => posix.join(folder, name));
    const [override, plain] = await Promise.all(names.map((name) => moduleAt(snapshot, name)));
    const module = override ?? plain;
    if (!module) continue;
    if (override && plain && plain.path !== override.path) {
      const message = 'Codex reads the AGENTS.override.md beside it, and not this file.';
      result.losses.push({ path: plain.path, kind: 'shadowed', amount: 1, message });
      result.files.push({ path: plain.path, name: plain.path, text: '' });
    }
    const { text: whole, bytes, blank } = await measureFile(module.blob);
    const amount = blank ? 0 : bytes - remaining;
    if (amount > 0) {
      const change =
        remaining === 0 ? 'leaves it out' : `cuts off its last ${amount === 1 ? 'byte' : `${amount} bytes`}`;
      const fix = remaining === MAX_BYTES ? 'Shorten it.' : 'Shorten it, or one in a folder above.';
      const message = `Codex ${change}: it reads ${MAX_BYTES} bytes of AGENTS.md files, from the root down. ${fix}`;
      result.losses.push({ path: module.path, kind: 'cut', amount, message });
    }
    const text = amount > 0 ? Buffer.from(whole).subarray(0, remaining).toString() : whole;
    result.files.push({ path: module.path, name: module.path, text: blank ? '' : text });
    if (!blank) remaining = Math.max(0, remaining - bytes);
  }
  return result;
}

function formatEntry({ name, description, location }: Skill, room: number): string {
  const capped =
    description.length > MAX_DESCRIPTION ? `${sliceText(description, 0, MAX_DESCRIPTION - 3)}...` : description;
  return [`- ${name}:`, sliceText(capped, 0, room), `(file: ${toAbsolute(location)})`].filter(Boolean).join(' ');
}

function whySkipped(skill: Skill): string | undefined {
  return skill.name.length > MAX_NAME ? `its name is over ${MAX_NAME} characters` : whyUnloadable(skill);
}

/** Codex shortens the descriptions evenly. If the entries still do not fit without them, it drops skills. */
function buildSkillList(found: readonly Skill[], contextTokens: number): Catalog {
  const skills = found.filter((skill) => !whySkipped(skill)).sort((one, other) => byText(one.name, other.name));
  const budget = Math.floor(contextTokens * CATALOG_SHARE);
  const cost = (skill: Skill, room: number): number =>
    Math.ceil((Buffer.byteLength(formatEntry(skill, room)) + 1) / BYTES_PER_TOKEN);
  const fits = (room: number): boolean => {
    let used = 0;
    return skills.every((skill) => (used += cost(skill, room)) <= budget);
  };
  const room = findLargest(MAX_DESCRIPTION, fits);
  const entries = new Map<string, string>();
  let remaining = budget;
  for (const skill of skills) {
    if (cost(skill, room) > remaining) continue;
    remaining -= cost(skill, room);
    entries.set(skill.path, formatEntry(skill, room));
  }
  const limits = { agent: 'Codex', cap: `${budget} tokens`, longest: MAX_DESCRIPTION, room };
  return {
    text: entries.size === 0 ? '' : [INTRO, ...entries.values()].join('\n'),
    entries,
    resolved: new Map(skills.map((skill) => [skill.path, skill])),
    losses: [
      ...found.flatMap((skill) => {
        const fault = whySkipped(skill);
        return fault ? unloadableLoss(skill, `Codex skips it, since ${fault}.`) : [];
      }),
      ...findDuplicates(skills, 'Codex lists two skills under one name'),
      ...skills.flatMap((skill) => findCatalogLosses(skill, skill.description, entries.has(skill.path), limits)),
    ],
  };
}

export const codex: Preset = {
  title: 'Codex',
  instructionPatterns: INSTRUCTION_PATTERNS,
  skillPatterns: SKILL_PATTERNS,
  markers: [...INSTRUCTION_PATTERNS, ...SKILL_PATTERNS],
  workingFolder: (name) => folderAbove(name, /(^|\/)\.(agents|codex)\/skills\//),
  instructions: loadInstructions,
  skills: (snapshot, cwd) => {
    const folders = foldersDownTo(cwd).flatMap((above) => SKILL_FOLDERS.map((folder) => posix.join(above, folder)));
    return findSkillsBelow(snapshot, folders, SKILL_DEPTH);
  },
  catalog: buildSkillList,

  messages: ({ files, catalog: list, loaded, cwd }) => {
    const text = files.flatMap((file) => file.text || []).join('\n\n');
    const bodies = loaded.map(
      (skill) =>
        `<skill>\n<name>${skill.name}</name>\n<path>${toAbsolute(skill.location)}</path>\n${skill.text}\n</skill>`,
    );
    return [
      ...message('system', [list]),
      ...message('user', [
        text && `# AGENTS.md instructions for ${toAbsolute(cwd)}\n\n<INSTRUCTIONS>\n${text}\n</INSTRUCTIONS>`,
      ]),
      ...message('user', bodies),
    ];
  },
};
