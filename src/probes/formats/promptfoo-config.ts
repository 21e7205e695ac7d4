// What a promptfoo config says about all of its tests.
import { posix } from 'node:path';
import * as z from 'zod';
import type { Located } from '../../config/yaml.js';
import { UserError } from '../../errors.js';
import type { CaseFiles, ReadOptions } from '../case.js';
import { isRecord, toText } from '../case-input.js';
import { DATA_FILE, type Entry, findFiles, getChild, listItems, readData, resolveRefs } from './promptfoo-files.js';
import { loadPrompts, type Prompt, USE_INPUT } from './promptfoo-prompts.js';
import { isFileUrl } from './promptfoo-shapes.js';
import { createRenderer, type Render } from './promptfoo-template.js';

const READ_KEYS = ['prompts', 'tests', 'cases', 'defaultTest', 'scenarios', 'providers', 'targets', 'basePath'];
/** These label a config, hold what a `$ref` points to, or say where promptfoo puts its results. */
const INERT_KEY = /^(description|tags|metadata|\$schema|assertionTemplates|definitions|\$defs|outputPath|sharing)$/;
const ALTERING_ENV = /^PROMPTFOO_(DISABLE_(TEMPLATING|JSON_AUTOESCAPE|OBJECT_STRINGIFY)|PROMPT_SEPARATOR)$/;
const ALTERING_OPTION = /^(filter|prompt|vars?$|tests$|suggest|generateSuggestions)/;

export interface Provider {
  names: string[];
  prompts?: string[] | undefined;
  /** It changes each reply in code before the assertions read it. */
  transforms: boolean;
}

export interface Suite {
  reading: ReadOptions;
  files: CaseFiles;
  render: Render;
  /** Empty when one variable is the message. */
  prompts: Prompt[];
  providers: Provider[];
  expandsLists: boolean;
  /** Set for a red team's config, whose attack variable is sent as it is. */
  redTeam?: { injectVar?: unknown };
}

const providerSchema = z.looseObject({
  id: z.string().optional(),
  label: z.string().optional(),
  prompts: z.array(z.string()).optional(),
  config: z.record(z.string(), z.unknown()).nullish(),
});

function readMapping({ value }: Entry): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

function readProvider(value: unknown, { skip }: ReadOptions): Provider {
  const [key, inner] = isRecord(value) && !('id' in value) ? (Object.entries(value)[0] ?? []) : [value, value];
  const { id = key, label, prompts, config, transform } = providerSchema.safeParse(inner).data ?? {};
  const settings = Object.keys(config ?? {}).join(', ');
  skip('the providers, since the probe has its own model');
  if (transform) skip(`a provider's "transform"`);
  if (settings !== '') skip(`a provider's settings (${settings})`);
  return { names: [id, label].filter((each) => typeof each === 'string'), prompts, transforms: Boolean(transform) };
}

async function loadProviders(list: Entry, reading: ReadOptions, files: CaseFiles): Promise<Provider[]> {
  const values = listItems(list).map(async (item) => {
    const { value } = item;
    const paths = isFileUrl(value) && DATA_FILE.test(value) ? await findFiles(value, item, files) : [];
    const documents = await Promise.all(paths.map((path) => readData(path, item, files)));
    return paths.length > 0 ? documents.flatMap((document) => document.value) : [value];
  });
  return (await Promise.all(values)).flat().map((value) => readProvider(value, reading));
}

function refuseAlteringSettings(config: Entry, { input }: ReadOptions): void {
  for (const [key, altering] of [
    ['env', ALTERING_ENV],
    ['commandLineOptions', ALTERING_OPTION],
  ] as const) {
    const [found] =
      Object.entries(readMapping(getChild(config, key))).find(([name, on]) => on && altering.test(name)) ?? [];
    if (found !== undefined)
      throw new UserError(
        `${config.where(key, found)}: "${found}" changes what promptfoo sends, and bleedcheck does not read it. Remove it, and write the prompts and tests as they are to be sent.`,
      );
  }
  const hooks = listItems(getChild(config, 'extensions'));
  if (input === undefined && hooks.some(({ value }) => !/:after(Each|All)$/.test(toText(value))))
    throw new UserError(
      `${config.where('extensions')}: "extensions" can change the tests in code, which bleedcheck does not run. Remove them, ${USE_INPUT}.`,
    );
  const { redteam, tests, scenarios } = readMapping(config);
  if (redteam && !tests && !scenarios)
    throw new UserError(
      `${config.where('redteam')}: "redteam" has a model write the tests. Run "promptfoo redteam generate", and name the file that it writes.`,
    );
}

/** A file's paths start from its config's folder. A file of tests alone may lie anywhere below that. */
export function placeFile(path: string, file: Located<unknown>, isConfig: boolean): Entry {
  const folder = posix.dirname(path);
  const { basePath } = isRecord(file.value) ? file.value : {};
  if (isConfig) return { ...file, folders: [posix.join(folder, typeof basePath === 'string' ? basePath : '')] };
  const steps = folder.split('/');
  return { ...file, folders: [...steps.map((_, up) => steps.slice(0, steps.length - up).join('/')), '.'] };
}

/** @param config an empty mapping for a file of tests alone */
export async function loadSuite(config: Entry, reading: ReadOptions, files: CaseFiles): Promise<Suite> {
  refuseAlteringSettings(config, reading);
  const settings = readMapping(config);
  for (const key of Object.keys(settings)) {
    if (!READ_KEYS.includes(key) && !INERT_KEY.test(key)) reading.skip(`the setting "${key}"`);
  }
  const given = await resolveRefs(getChild(config, 'prompts'), files, config);
  if (listItems(given).some(({ value }) => isRecord(value) && value.config)) reading.skip(`a prompt's "config"`);
  if (reading.input !== undefined && given.value) reading.skip(`the prompts, since the probe has an "input"`);
  const all = reading.input === undefined ? await loadPrompts(given, files) : [];
  // A copy in the message would give both arms the text at base.
  const prompts = all.filter(({ path = '' }) => !reading.focal?.includes(path));
  if (prompts.length < all.length) reading.skip('a prompt that is a focal module, which the agent has already');

  const env = readMapping(getChild(config, 'env'));
  const customFilters = Object.keys(readMapping(getChild(config, 'nunjucksFilters')));
  return {
    reading,
    files,
    prompts,
    render: createRenderer({ env, customFilters, skip: reading.skip }),
    providers: await loadProviders(getChild(config, settings.targets ? 'targets' : 'providers'), reading, files),
    expandsLists: !/^(1|true|yes)$/i.test(toText(env.PROMPTFOO_DISABLE_VAR_EXPANSION)),
    ...(isRecord(settings.redteam) && { redTeam: settings.redteam }),
  };
}
