// The transcript that a plugin's eval resumes: Claude Code's JSON Lines, one event a line.
import * as z from 'zod';
import { checked, parseYaml } from '../../../config/yaml.js';
import { isText } from '../../../data.js';
import { appendTurn, type CaseTurn, type ReadOptions } from '../../case.js';

const block = z.looseObject({ type: z.string(), text: z.string().optional() });
const message = z.looseObject({
  role: z.enum(['user', 'assistant']),
  content: z.union([z.string().transform((text) => [{ type: 'text', text }]), z.array(block)]),
});
const event = z.looseObject({ type: z.string().optional(), message: z.unknown().optional() });

/** Keeps only the messages' text, since tool calls and their results cannot be replayed. */
export function readHistory(path: string, text: string, { skip }: ReadOptions): CaseTurn[] {
  const turns: CaseTurn[] = [];
  for (const [linesBefore, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const file = parseYaml(path, line, linesBefore);
    const entry = checked(file, event);
    if (entry.isSidechain === true || !['user', 'assistant', undefined].includes(entry.type)) {
      skip(`events in ${path} that are not messages`);
      continue;
    }
    const { role, content } = checked({ ...file, value: entry.message ?? entry }, message);
    if (content.some(({ type }) => type !== 'text')) skip(`all but the text of the messages in ${path}`);
    for (const { text: words = '' } of content) if (isText(words)) appendTurn(turns, { role, content: words });
  }
  return turns;
}
