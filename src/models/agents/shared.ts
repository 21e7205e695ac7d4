// Code shared by the agents' CLIs.
import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type * as z from 'zod';
import type { Tool } from '../model.js';

/** It is invisible, and is not white space. */
export const WORD_JOINER = '\u2060';

/** The items that fit the schema. A CLI prints many kinds of event, and adds more with each release. */
export function selectFitting<Schema extends z.ZodType>(items: readonly unknown[], schema: Schema): z.output<Schema>[] {
  return items.flatMap((item) => {
    const parsed = schema.safeParse(item, { jitless: true });
    return parsed.success ? [parsed.data] : [];
  });
}

export function createTool(name: string, description = '', parameters: object = {}): Tool {
  return { name, description, parameters: { ...parameters, type: 'object' } };
}

/** The CLI reads its login through the link, and writes a renewed one through it. bleedcheck never opens the file. */
export async function linkLogin(name: string, from: string, to: string): Promise<void> {
  if (existsSync(join(from, name))) await symlink(join(from, name), join(to, name));
}
