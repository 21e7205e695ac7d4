import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { errorMessage, UserError } from '../errors.js';
import { API_PROVIDERS, isApi } from '../models/providers/registry.js';
import type { Initialised } from '../report/init.js';
import { code } from '../report/words.js';
import { configFiles, PLACEHOLDER_ACTION, type Starter } from './files.js';
import type { Survey } from './survey.js';
import { describeSecrets, findKeyVariable, workflowFiles } from './workflows.js';

/** @returns the paths that exist, and so were left alone */
function writeFiles(root: string, files: readonly (readonly [string, string])[], force: boolean): string[] {
  return files.flatMap(([path, text]) => {
    const file = resolve(root, path);
    try {
      if (!force && lstatSync(file, { throwIfNoEntry: false })) return path;
      mkdirSync(dirname(file), { recursive: true });
      // A symlink is replaced, and never written through.
      rmSync(file, { force: true });
      writeFileSync(file, text, { flag: 'wx' });
      return [];
    } catch (error) {
      throw new UserError(`Could not write ${path} (${errorMessage(error)}).`);
    }
  });
}

/** A config that exists is left as it is, unless there are new probes for it. */
export function writeStarter(
  starter: Starter,
  { root, existing }: Survey,
  path: string,
  force: boolean,
): Pick<Initialised, 'written' | 'kept'> {
  const writesConfig = existing === undefined || starter.probes.length > 0;
  const files = [...workflowFiles(starter), ...(writesConfig ? configFiles(path, starter, existing) : [])];
  const kept = [...writeFiles(root, files, force), ...(writesConfig ? [] : [path])];
  return { written: files.map(([name]) => name).filter((name) => !kept.includes(name)), kept };
}

export function listNextSteps(
  { config, action, probes, drift, hasBaseUrl }: Starter,
  written: readonly string[],
  hasKey: boolean,
): string[] {
  const newWorkflow = written.some((path) => path.includes('/workflows/'));
  const loginFix = isApi(config.provider) ? API_PROVIDERS[config.provider].loginFix : undefined;
  const hasProbes = probes.length + config.probes.length > 0;
  const again = code(`bleedcheck init${hasProbes ? '' : ' --force'}`);
  return [
    !hasKey &&
      (loginFix === undefined
        ? `There is no key, so nothing was drafted or tried. For that, set ${findKeyVariable(config)} and run ${again}.`
        : `There is no login, so nothing was drafted or tried. ${loginFix} Then run ${again}.`),
    hasKey && !hasProbes && `The config has no probes. ${again} drafts some, and keeps its other keys.`,
    newWorkflow &&
      action === PLACEHOLDER_ACTION &&
      'In the workflows, replace OWNER with the account that hosts bleedcheck.',
    newWorkflow && `Add ${describeSecrets(config)} to the repository.`,
    newWorkflow &&
      hasBaseUrl &&
      config.provider !== 'openai-compatible' &&
      `If the workflows need that address too, give them the input ${code('base-url')}.`,
    hasKey && hasProbes && `Run ${code('bleedcheck calibrate')} to fit min-effect and the budget to your model.`,
    newWorkflow &&
      !drift &&
      `Small shifts add up. ${code('bleedcheck init --drift')} adds a workflow that looks for that each week.`,
    written.length > 0 && 'Read the files, and commit them.',
  ].filter((step) => step !== false);
}
