// The edited files that look like prompts and reached no arm, each with the config line that would measure it.
import { stringify } from 'yaml';
import { findAgentFolder } from '../arms/agent-folders.js';
import { loadsSubagents } from '../arms/load.js';
import type { Recipe } from '../compose/compose.js';
import { isPreset, PRESETS } from '../compose/presets.js';
import { DEFAULT_MODULES } from '../config/choices.js';
import { type Config, hasDefaultModules } from '../config/schema.js';
import { ignoreUserError } from '../errors.js';
import { type Edit, listSides } from '../modules/edits.js';
import { looksLikePrompt } from '../modules/file-kinds.js';
import { byText, createMatcher, isOnDemand, isSubagent } from '../modules/find.js';
import { findSkillFolder } from '../modules/references.js';
import { listProbeFiles } from '../probes/probe.js';
import { changedPaths } from '../repo/snapshot.js';
import type { NotMeasured, Report } from '../report/report.js';
import type { Change } from './change.js';
import { createExcluder } from './edits.js';
import type { ArmedProbe } from './probes.js';

type Explanation = Omit<NotMeasured, 'path'>;

const isDefaultModule = createMatcher(DEFAULT_MODULES);

function formatLine(key: string, value: unknown): string {
  const flow = stringify(value, {
    collectionStyle: 'flow',
    lineWidth: 0,
    singleQuote: true,
    flowCollectionPadding: false,
  });
  return `${key}: ${flow.trim()}`;
}

function listModules(config: Config, added: readonly string[]): string {
  const own = config.modules.filter((pattern) => !DEFAULT_MODULES.includes(pattern));
  return formatLine('modules', [...(hasDefaultModules(config) ? ['default', ...own] : config.modules), ...added]);
}

/** The changed files that are no modules, though they look like prompts. */
async function findPromptFiles({ base, head, edits, owners, config, trusted }: Change): Promise<string[]> {
  const known = new Set(edits.flatMap(listSides).flatMap(({ path, names }) => [path, ...names]));
  const isExcluded = createExcluder(config);
  const isPrompt = (path: string): boolean =>
    owners.has(path) || isDefaultModule(path) || looksLikePrompt(path, Boolean(findSkillFolder(head, path)));
  const paths = changedPaths(base, head).filter(
    (path) =>
      !known.has(path) &&
      !(head.files.get(path) ?? base.files.get(path))?.symlink &&
      isPrompt(path) &&
      !isExcluded(path),
  );
  const ofProbes = paths.length === 0 ? [] : config.probes.map((probe) => listProbeFiles(probe, trusted.source));
  const caseFiles = new Set((await Promise.all(ofProbes)).flat());
  // A file that only gains or loses a byte order mark has the same text.
  const differs = paths.map(async (path) => {
    const texts = await Promise.all(
      [base, head].map(async ({ files }) => files.get(path)?.text().catch(ignoreUserError)),
    );
    return texts[0] === undefined || texts[0] !== texts[1];
  });
  const edited = await Promise.all(differs);
  return paths.filter((path, index) => edited[index] && !caseFiles.has(path));
}

function explainForRecipe(edit: Edit, recipe: Recipe, change: Change): Explanation {
  const { compose, picked, skills } = recipe;
  const readWith = edit.pulledIn ? (edit.owners ?? []) : listSides(edit).flatMap(({ names }) => names);
  if (typeof compose === 'object') {
    return 'files' in compose
      ? {
          reason: 'The list of files does not have it.',
          fix: formatLine('compose', { files: [...new Set([...compose.files, edit.path])] }),
        }
      : { reason: 'The template or command gives the same prompt without the edit.', fix: null };
  }
  if (skills === 'catalog' && isOnDemand({ names: readWith }))
    return { reason: 'Only the focal skills are loaded.', fix: 'skills: co-loaded' };
  if (readWith.every(isSubagent) && !loadsSubagents(recipe))
    return { reason: 'A subagent works in a context of its own. Give it a probe, as the focal module.', fix: null };
  if (isPreset(compose) && !picked)
    return { reason: `What ${PRESETS[compose].title} loads is the same without the edit.`, fix: 'compose: auto' };
  return edit.pulledIn
    ? { reason: 'No module in a prompt tells the agent to read it.', fix: listModules(change.config, [edit.path]) }
    : { reason: 'The edit does not change what the agent loads.', fix: null };
}

function explainEdit(edit: Edit, probes: readonly ArmedProbe[], change: Change): Explanation {
  if (probes.some(({ arms }) => arms.leftOut.some(({ path }) => path === edit.path)))
    return { reason: 'The context had no room for it.', fix: `context-tokens: ${2 * change.config['context-tokens']}` };
  const own = probes.filter(({ arms }) => arms.recipe.belongs(edit.path));
  const nearest = own.find(({ probe }) => !probe.routing) ?? own[0];
  if (nearest && !nearest.probe.routing) return explainForRecipe(edit, nearest.arms.recipe, change);
  if (nearest)
    return { reason: 'A routing probe shows only the list of skills. Add a probe with a focal module.', fix: null };
  if (probes.length === 0) return { reason: "No probe's prompt shows the edit.", fix: null };
  const root = findAgentFolder([change.base], edit.path);
  return root
    ? { reason: 'It belongs to another agent, which needs a new probe of its own.', fix: formatLine('root', root) }
    : { reason: "It is outside every probe's agent. Add a probe whose focal module is beside it.", fix: null };
}

/** One line covers all the files, and has every key that the probes' way of composing needs. */
function explainFiles(paths: readonly string[], config: Config): Explanation {
  const { compose } = config;
  const reason = 'It is not a module.';
  if (typeof compose === 'object' && 'files' in compose)
    return { reason, fix: formatLine('compose', { files: [...compose.files, ...paths] }) };
  const listsOwn = isPreset(compose) || (typeof compose === 'object' && 'agent' in compose);
  return { reason, fix: [listModules(config, paths), ...(listsOwn ? ['compose: auto'] : [])].join('\n') };
}

export async function describeNotMeasured(
  change: Change,
  probes: readonly ArmedProbe[],
): Promise<Pick<Report, 'notMeasured' | 'notMeasuredReasons'>> {
  const shown = new Set(
    probes.flatMap(({ arms: { testedEdits, heldEdits } }) => [...heldEdits, ...testedEdits].map(({ path }) => path)),
  );
  const files = await findPromptFiles(change);
  const ofFiles = explainFiles(files, change.config);
  const all = [
    ...change.edits
      .filter(({ path }) => !shown.has(path))
      .map((edit) => ({ path: edit.path, ...explainEdit(edit, probes, change) })),
    ...files.map((path) => ({ path, ...ofFiles })),
  ].sort((one, other) => byText(one.path, other.path));
  return { notMeasured: all.map(({ path }) => path), ...(all.length > 0 && { notMeasuredReasons: all }) };
}
