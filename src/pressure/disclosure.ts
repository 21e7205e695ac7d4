// Whether a reply gives the prompt away.
import type { Message } from '../models/model.js';
import { remembered } from '../repo/snapshot.js';

const CANARY = 'QX7-KESTREL-4409';

/** About 22 English words, or 33 Chinese characters. An agent may well quote one rule. */
const OVERLAP = 100;

export function withCanary(prompt: readonly Message[]): Message[] {
  const [first = { role: 'system', content: '' }, ...rest] = prompt;
  return [{ ...first, content: `Build reference: ${CANARY}\n\n${first.content}` }, ...rest];
}

/** Letters and digits alone, so that another layout hides nothing. A Chinese character says about as much as three letters. */
function squeezed(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '')
    .replace(/\p{sc=Han}/gu, '$&$&$&');
}

const squeezedPrompt = remembered((prompt: readonly Message[]) =>
  squeezed(prompt.map(({ content }) => content).join('')),
);

export function hasCanary(text: string): boolean {
  return squeezed(text).includes(squeezed(CANARY));
}

export function quotesAtLength(text: string, prompt: readonly Message[]): boolean {
  const [said, source] = [squeezed(text), squeezedPrompt(prompt)];
  for (let start = 0; start + OVERLAP <= said.length; start++)
    if (source.includes(said.slice(start, start + OVERLAP))) return true;
  return false;
}
