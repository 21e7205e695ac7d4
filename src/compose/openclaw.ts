// Follows the npm package openclaw, version 2026.9.6.
import { posix } from 'node:path';
import { type Module, moduleName } from '../modules/find.js';
import { skillsBelow } from './catalog.js';
import { message } from './composition.js';
import { openClawCatalog } from './openclaw-catalog.js';
import { openClawFiles, ROOT_FILES } from './openclaw-files.js';
import { absolute, type Preset } from './preset.js';

const SKILL_FOLDERS = ['skills', '.agents/skills'];
const SKILL_DEPTH = 6;

export const openclaw: Preset = {
  title: 'OpenClaw',
  instructionPatterns: ROOT_FILES,
  skillPatterns: SKILL_FOLDERS.map((folder) => `${folder}/**/SKILL.md`),
  signs: ['SOUL.md'],
  folderOf: () => '',
  instructions: openClawFiles,

  skills: async (snapshot, cwd) => {
    const folders = SKILL_FOLDERS.map((folder) => posix.join(cwd, folder));
    const skills = await skillsBelow(snapshot, folders, SKILL_DEPTH);
    // It looks no further down than a skill's folder.
    const homes = new Set(skills.map((skill) => posix.dirname(moduleName(skill))));
    const isNested = (folder: string): boolean =>
      folder !== '.' && (homes.has(posix.dirname(folder)) || isNested(posix.dirname(folder)));
    // Of two with one name, the first folder's wins, and within a folder the later path.
    const rank = (skill: Module): number => folders.findIndex((folder) => moduleName(skill).startsWith(`${folder}/`));
    return skills
      .filter((skill) => !isNested(posix.dirname(moduleName(skill))))
      .sort((one, other) => rank(one) - rank(other) || moduleName(other).localeCompare(moduleName(one), 'en'));
  },
  catalog: openClawCatalog,

  messages: ({ files, catalog, loaded }) => {
    const context = files
      .filter(({ text }) => text !== '')
      .map(({ name, text }) => `## ${absolute(name)}\n${text.replace(/\n{3,}/g, '\n\n')}`);
    return [
      ...message('system', [catalog && `## Skills\n${catalog}`, ['# Project Context', ...context].join('\n')]),
      ...message(
        'user',
        loaded.map(({ location, text }) => `${absolute(location)}:\n${text.trim()}`),
      ),
    ];
  },
};
