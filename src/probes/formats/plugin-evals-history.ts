// The transcript that a plugin's eval resumes: Claude Code's JSON Lines, one event a line.
import * as z from 'zod';
import { checked, parseYaml } from '../../config/yaml.js';
import type { ReadOptions, CaseTurn } from '../case.js';

const block = z.looseObject({ type: z.string(), text: z.string().optional() });
const message = z.looseObject({
  role: z.enum(['user', 'assistant']),
  content: z.union([z.string().transform((text) => [{ type: 'text', text }]), z.array(block)]),
});
const event = z.looseObject({ type: z.string().optional(), message: z.unknown().optional() });

/** The text of each side. Tool calls and their results cannot be replayed. */
export function readHistory(path: string, text: string, { skip }: ReadOptions): CaseTurn[] {
  const turns: CaseTurn[] = [];
  for (const [before, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trim() === '') continue;
    const file = parseYaml(path, line, before);
    const entry = checked(file, event);
    if (entry.isSidechain === true || !['user', 'assistant', undefined].includes(entry.type)) {
      skip(`events in ${path} that are not messages`);
      continue;
    }
    const { role, content } = checked({ ...file, value: entry.message ?? entry }, message);
    if (content.some(({ type }) => type !== 'text')) skip(`all but the text of the messages in ${path}`);
    for (const { text: words = '' } of content) {
      if (words.trim() === '') continue;
      const last = turns.at(-1);
      if (last?.role === role) last.content += `\n\n${words}`;
      else turns.push({ role, content: words });
    }
  }
  return turns;
}
