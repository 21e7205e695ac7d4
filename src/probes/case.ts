import type { CaseSpec } from '../config/cases.js';
import type { Reply } from '../models/model.js';

/** An assertion that came with a case: a statement for the judge, or a test of the reply. */
export type Check = { statement: string; wanted: boolean } | { passes: (reply: Reply) => boolean };

export interface CaseTurn {
  /** Only a case's first turn can be a system message. It follows the agent's own system prompt. */
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** One input to the agent. */
export interface Case {
  id: string;
  /** It ends with a message of the user's. */
  turns: readonly CaseTurn[];
  /** What tools give back in this case, by name. */
  results?: Readonly<Record<string, string>>;
  checks?: readonly Check[];
}

/** A case as a file has it, with its files not yet attached. */
export interface FoundCase extends Omit<CaseSpec, 'turns'> {
  turns?: CaseTurn[];
  /** `file:line`, for messages. */
  place: string;
  checks?: Check[];
  /** For another tool's format: the folders that `files` may be in. One that is missing is then no error. */
  folders?: readonly string[];
}

/** What a reader of case files is given. */
export interface ReadOptions {
  /** The probe's `input` key. */
  input?: string;
  /** The names of the probe's tools. */
  tools: readonly string[];
  /** The files that are the probe's focal modules. */
  focal?: readonly string[];
  /** Names something in the file that is not used. */
  skip: (what: string) => void;
}

/** The repository, for a case file that names other files. A `place` is where it names one. */
export interface CaseFiles {
  /** The files that a path, a folder or a glob means. */
  list: (name: string) => Promise<string[]>;
  read: (path: string, place: string) => Promise<string>;
  /** The cases in a file of any format. */
  follow: (path: string, place: string) => Promise<FoundCase[]>;
  isFocalText: (text: string) => Promise<boolean>;
}

export function countCharacters({ turns }: Case): number {
  return turns.reduce((sum, { content }) => sum + content.length, 0);
}
