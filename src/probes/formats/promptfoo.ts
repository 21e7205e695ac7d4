// Recognises promptfoo's configs and tests.
import { isRecord } from '../../data.js';

const CONFIG_KEYS = ['tests', 'scenarios', 'prompts', 'defaultTest', 'redteam'];

export function isPromptfooTest(item: unknown): boolean {
  return isRecord(item) && ('vars' in item || ('assert' in item && !('input' in item)));
}

export function isFileUrl(value: unknown): value is `file://${string}` {
  return typeof value === 'string' && value.startsWith('file://');
}

export function isTestList(value: unknown): boolean {
  return [value].flat().some((item) => isPromptfooTest(item) || isFileUrl(item));
}

export function isPromptfooConfig(value: unknown): boolean {
  if (!isRecord(value) || isPromptfooTest(value)) return false;
  return 'cases' in value && !('tests' in value) ? isTestList(value.cases) : CONFIG_KEYS.some((key) => key in value);
}
