// Recognises a skill's evals.
import { caseFields } from '../../config/cases.js';
import { isRecord } from '../../data.js';
import { listKeys } from './skill-evals/fields.js';
import { hasPrompt, listEvals } from './skill-evals/lists.js';

const ASSERTION_KEYS = ['assertions', 'expectations', 'expected_behavior', 'expected_behaviors'];

/** Whether a parsed case file is a skill's evals, as opposed to a list of our own cases or promptfoo's tests. */
export function isSkillEvals(path: string, value: unknown): boolean {
  if (isRecord(value) && 'evals' in value) return true;
  const top = listKeys(value);
  if (typeof value !== 'object') return false;
  if (top.includes('providers') || top.includes('default_test') || (top.includes('prompts') && top.includes('tests')))
    return false;
  const items = listEvals(value, [], () => undefined).map(({ item }) => item);
  const keys = new Set(items.flatMap(listKeys));
  const isLabelled = /(^|\/)evals\.\w+$/i.test(path) || top.includes('skill_name');
  // A promptfoo test with no variables needs `prompts` or `scenarios` to supply its message.
  const mayLackVars = !isLabelled || top.includes('prompts') || top.includes('scenarios');
  const isPromptfoo = (item: unknown): boolean =>
    typeof item === 'string'
      ? item.startsWith('file://')
      : listKeys(item).some((key) => key === 'vars' || (key === 'assert' && mayLackVars && !hasPrompt(item)));
  if (keys.has('results') || items.some(isPromptfoo)) return false;
  if (isLabelled && isRecord(value) && Array.isArray(value.tests) && items.every(isRecord)) return true;

  const isList = Array.isArray(value) || top.includes('cases') || top.includes('tests');
  if (isList && [...keys].every((key) => Object.hasOwn(caseFields, key))) return false;
  if (isLabelled) return true;
  if (!items.some((item) => hasPrompt(item) || typeof item === 'string')) return false;
  const asserts = ASSERTION_KEYS.some((key) => keys.has(key));
  if (isList) return asserts && items.some(hasPrompt) && !keys.has('input') && !keys.has('turns');
  return asserts || [...top, ...keys].some((key) => /^should_(not_)?trigger$|^expected_output$|_evals$/.test(key));
}
