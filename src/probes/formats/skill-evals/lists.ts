// Finds the evals in a file: a bare list, lists under any key, groups of lists, a mapping by id, or one eval alone.
import { isEmpty, isRecord } from '../../../data.js';
import { isCheckKey } from './checks.js';
import { Fields, listKeys, toSnakeCase } from './fields.js';
import { PROMPT_KEYS, TURNS_KEYS } from './turns.js';

export interface ListedEval {
  item: unknown;
  path: PropertyKey[];
  /** Its key, in a mapping by id. */
  id?: string;
}

/** If a file has one of these keys, only that list is read. */
const MAIN_KEYS = ['evals', 'tests', 'cases'];
const LIST_KEY = /(^|_)(evals|evaluations|tests|cases|scenarios|tasks|prompts|queries)$/;
const GROUP_KEY = /(^|_)(evals|evaluations|tests|cases|scenarios)$/;
const TRIGGER_KEY = /^(should_(not_)?trigger|(non_?)?triggers?|positives?|negatives?)(_|$)/;
/** Keys whose list is the turns of one conversation, not several evals. */
const SEQUENCE_KEY = /steps|dialog|turns|messages|conversation$|history|follow|interactions|exchanges/;
const HEADER_KEYS = ['skill_name', 'skill', '$schema'];
const MAX_DEPTH = 4;

/** `text` does not count: objects with only that key may as well be notes or rules. */
export function hasPrompt(item: unknown): boolean {
  return listKeys(item).some((key) => key !== 'text' && [...PROMPT_KEYS, ...TURNS_KEYS].includes(key));
}

function isMappingById(value: Record<string, unknown>): boolean {
  return !isEmpty(value) && Object.values(value).every(hasPrompt);
}

function containsEvals(value: unknown, name: string, depth = 0): boolean {
  const key = toSnakeCase(name);
  if (depth > MAX_DEPTH || isCheckKey(key) || (SEQUENCE_KEY.test(key) && !LIST_KEY.test(key))) return false;
  if (Array.isArray(value)) {
    const takesText = LIST_KEY.test(key) || TRIGGER_KEY.test(key);
    return value.some((item) =>
      typeof item === 'string' ? takesText : hasPrompt(item) || isGroup(item, depth + 1, true),
    );
  }
  return isRecord(value) && (isMappingById(value) || isGroup(value, depth + 1));
}

/** @param isItem true for a list item, where nested prompts are usually turns or variants, not evals */
function isGroup(value: unknown, depth: number, isItem = false): boolean {
  if (!isRecord(value)) return false;
  const mayHold = (key: string): boolean => !isItem || GROUP_KEY.test(key) || TRIGGER_KEY.test(key);
  return Object.entries(value).some(([name, child]) => mayHold(toSnakeCase(name)) && containsEvals(child, name, depth));
}

type SkipField = (name: string) => void;

function listInMapping(record: Record<string, unknown>, path: PropertyKey[], skipField: SkipField): ListedEval[] {
  const main = MAIN_KEYS.find((key) => typeof record[key] === 'object' && !isEmpty(record[key]));
  if (main === undefined && isMappingById(record))
    return Object.entries(record).map(([id, item]) => ({ item, id, path: [...path, id] }));
  const lists = main === undefined ? Object.keys(record).filter((name) => containsEvals(record[name], name)) : [main];
  if (hasPrompt(record) && lists.length === 0) return [{ item: record, path }];
  for (const { key, name } of new Fields(record).unread) {
    if (!lists.includes(name) && !HEADER_KEYS.includes(key)) skipField(name);
    else if (TRIGGER_KEY.test(key)) skipField('should_trigger');
  }
  return lists.flatMap((name) => listEvals(record[name], [...path, name], skipField));
}

export function listEvals(value: unknown, path: PropertyKey[], skipField: SkipField): ListedEval[] {
  if (isRecord(value)) return listInMapping(value, path, skipField);
  if (!Array.isArray(value)) return [];
  return value.flatMap((item: unknown, index) => {
    const within = [...path, index];
    if (item === null) return [];
    return !hasPrompt(item) && isGroup(item, 0, true) ? listEvals(item, within, skipField) : [{ item, path: within }];
  });
}
