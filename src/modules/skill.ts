import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import type { Blob } from '../repo/snapshot.js';
import type { Module } from './find.js';

export interface Skill {
  path: string;
  name: string;
  description: string;
  /** The text after the frontmatter. */
  body: string;
}

interface Frontmatter {
  fields: Record<string, unknown>;
  body: string;
}

const FRONTMATTER = /^---[ \t]*\r?\n(?:([\s\S]*?)\r?\n)?---[ \t]*(?:\r?\n|$)/;

function parseFields(yaml: string): Record<string, unknown> | undefined {
  const document = parseDocument(yaml, { schema: 'failsafe', prettyErrors: false });
  if (document.errors.length > 0) return undefined;
  try {
    const fields: unknown = document.toJS();
    return typeof fields === 'object' ? { ...fields } : undefined;
  } catch {
    return undefined;
  }
}

/** Agents accept `description: Use for: x`, which strict YAML does not. This quotes such values. */
function quotePlainValues(yaml: string): string {
  return yaml.replace(
    /^([\w-]+):[ \t]+([^\s"'|>].*(?:\r?\n[ \t]+\S.*)*)/gm,
    (_, key: string, value: string) => `${key}: ${JSON.stringify(value.replace(/\s+/g, ' ').trim())}`,
  );
}

function readFrontmatter(text: string): Frontmatter {
  const [block, yaml = ''] = FRONTMATTER.exec(text) ?? [];
  if (block === undefined) return { fields: {}, body: text };
  return { fields: parseFields(yaml) ?? parseFields(quotePlainValues(yaml)) ?? {}, body: text.slice(block.length) };
}

const read = new WeakMap<Blob, Promise<Frontmatter>>();

/** Reads a SKILL.md as leniently as agents do. A skill with no name takes its folder's. */
export async function readSkill({ path, names, blob }: Module): Promise<Skill> {
  const frontmatter = read.get(blob) ?? blob.text().then(readFrontmatter);
  read.set(blob, frontmatter);
  const { fields, body } = await frontmatter;
  const line = (value: unknown): string => (typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : '');
  const folder = posix.basename(posix.dirname(names[0] ?? path));
  return { path, name: line(fields.name) || folder, description: line(fields.description), body };
}
