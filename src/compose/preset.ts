// What bleedcheck needs to know about an agent to build its prompt.
import { posix } from 'node:path';
import { WORKSPACE } from '../config/choices.js';
import type { Module } from '../modules/find.js';
import type { Skill } from '../modules/skill.js';
import type { Snapshot } from '../repo/snapshot.js';
import type { PromptMessage } from './composition.js';

/** Something that an agent drops or cannot load. */
export interface Loss {
  path: string;
  kind: 'cut' | 'shortened' | 'evicted' | 'shadowed' | 'unloadable' | 'broken-link';
  /** Of two losses of one kind, the one with more is the worse. */
  amount: number;
  message: string;
}

export interface Instructions {
  /** Every file that the agent looked at, in order, with what it kept: nothing, for one that it passed over. */
  files: { path: string; name: string; text: string }[];
  losses: Loss[];
}

export interface Catalog {
  text: string;
  /** The entry of each listed skill, by path. */
  entries: ReadonlyMap<string, string>;
  /** For each skill that can be used, the skill whose body is then loaded: itself, unless it is shadowed. */
  serves: ReadonlyMap<string, Skill>;
  losses: Loss[];
}

export interface Ingredients {
  files: Instructions['files'];
  catalog: string;
  /** The skills whose bodies the conversation has loaded. */
  loaded: readonly Skill[];
  cwd: string;
}

export interface Preset {
  title: string;
  /** Its instruction files, in any working folder. */
  instructionPatterns: readonly string[];
  skillPatterns: readonly string[];
  /** A repository that has one of these has files for this agent. */
  signs: readonly string[];
  /** The working folder that an instruction file or a skill is for. */
  folderOf: (name: string) => string;
  /** The files that these instruction files bring in. */
  imports?: (snapshot: Snapshot, files: readonly Module[]) => Promise<string[]>;
  instructions: (snapshot: Snapshot, cwd: string) => Promise<Instructions>;
  /** The skills that it finds, those that take precedence first. */
  skills: (snapshot: Snapshot, cwd: string) => Promise<Module[]>;
  catalog: (skills: readonly Skill[], contextTokens: number) => Catalog;
  messages: (ingredients: Ingredients) => PromptMessage[];
}

/** The root, which is empty, and each folder on the way down to this one. */
export function foldersDownTo(cwd: string): string[] {
  const parts = cwd.split('/').filter(Boolean);
  return ['', ...parts.map((_, index) => parts.slice(0, index + 1).join('/'))];
}

/** The folder of a file, or the one above a folder such as `.claude` that the file is in. */
export function folderAbove(name: string, agentFolder: RegExp): string {
  return name.slice(0, agentFolder.exec(name)?.index ?? Math.max(0, name.lastIndexOf('/')));
}

export function absolute(name: string): string {
  return posix.join(WORKSPACE, name);
}

/** Cuts by UTF-16 units, and drops a character that the cut would halve. */
export function sliced(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^[\uDC00-\uDFFF]|[\uD800-\uDBFF]$/g, '');
}
