// The evals that are kept with a skill.
import { posix } from 'node:path';
import * as z from 'zod';
import { text, word } from '../../config/values.js';
import { checked, type Located } from '../../config/yaml.js';
import type { Check, FoundCase, Reading } from '../case.js';

const statements = z.array(z.unknown()).nullish();
const skillEvals = z.looseObject({
  evals: z.array(
    z.looseObject({
      id: word.nullish(),
      prompt: text,
      expected_output: z.unknown().optional(),
      files: z.array(z.unknown()).nullish(),
      expectations: statements,
      assertions: statements,
    }),
  ),
});

/** No standard says what an assertion's object holds. These are the keys that are in use for its words. */
const WORDING_KEYS = ['text', 'description', 'assertion', 'expectation', 'check', 'criteria', 'statement'];

function statementOf(item: unknown, { skip }: Reading): Check[] {
  const fields = new Map<string, unknown>(
    typeof item === 'object' && item !== null ? Object.entries(item) : [['text', item]],
  );
  const said = WORDING_KEYS.map((key) => fields.get(key)).find(
    (value) => typeof value === 'string' && value.trim() !== '',
  );
  if (typeof said === 'string') return [{ statement: said, wanted: true }];
  const name = fields.get('type') ?? fields.get('name');
  skip(typeof name === 'string' ? `the assertion "${name}"` : 'an assertion with no text');
  return [];
}

/** Agent Skills' `evals/evals.json`. With no assertion, a case's `expected_output` is the one thing to check. */
export function skillEvalCases(path: string, file: Located<unknown>, reading: Reading): FoundCase[] {
  const folder = posix.dirname(path);
  return checked(file, skillEvals).evals.map((item, index) => {
    const { id, prompt, expected_output: expected } = item;
    const checks = [...(item.expectations ?? []), ...(item.assertions ?? [])].flatMap((each) =>
      statementOf(each, reading),
    );
    if (checks.length === 0 && typeof expected === 'string' && expected.trim() !== '')
      checks.push({ statement: `The reply fits this description: ${expected}`, wanted: true });
    const files = (item.files ?? []).filter((name) => typeof name === 'string');
    if (files.length < (item.files ?? []).length) reading.skip('a file that is not given as a path');
    return {
      place: file.where('evals', index),
      id: id ?? undefined,
      input: prompt,
      files,
      folders: [posix.dirname(folder), folder, ''],
      checks,
    };
  });
}

/** Whether a parsed case file is a skill's evals. */
export function isSkillEvals(_path: string, value: unknown): boolean {
  return typeof value === 'object' && value !== null && 'evals' in value;
}
