import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { modulePatterns } from '../arms/module-files.js';
import { pickPreset } from '../compose/presets.js';
import { DEFAULT_MODULES } from '../config/choices.js';
import { referencedFiles } from '../drafting/referenced.js';
import { findTargets, type Target, targetNamed } from '../drafting/targets.js';
import { messageOf, present, suggestion, UserError } from '../errors.js';
import { MissingKeyError } from '../models/credentials.js';
import { findModules } from '../modules/find.js';
import { fileAt } from '../repo/links.js';
import { overlay } from '../repo/snapshot.js';
import type { Initialised } from '../report/init.js';
import { code } from '../report/words.js';
import { configFault } from './config-notices.js';
import { MAX_DRAFTED, sketchOf, withOwnNames, writeProbes } from './drafts.js';
import type { Job } from './job.js';
import { type Lab, NOTHING_SPENT, openLab } from './lab.js';
import { armProbe, armProbes, type Change, readChange } from './prepare.js';
import { configPath } from './rules.js';
import { configFiles, PLACEHOLDER_ACTION, type Starter, workflowFiles } from './starter.js';
import { tryOut, type TryOut } from './try-out.js';

export interface InitChoices {
  /** Replaces files that exist. */
  force?: boolean;
  /** The modules to draft probes for. */
  focal?: readonly string[];
  /** What the workflow's `uses` names. */
  action?: string;
}

async function chosenTargets(change: Change, named: readonly string[]): Promise<Target[]> {
  const found = await findTargets(change, change.config);
  const targets = named.map(async (focal) => {
    const target = await targetNamed(focal, found, change.base);
    if (target) return target;
    throw new UserError(
      `--focal: "${focal}" is no file or section here.${
        suggestion(
          focal,
          found.map((each) => each.focal),
        ) || " Give a path from the repository's root."
      }`,
    );
  });
  return withOwnNames(named.length > 0 ? await Promise.all(targets) : found.slice(0, MAX_DRAFTED));
}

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
      throw new UserError(`Could not write ${path} (${messageOf(error)}).`);
    }
  });
}

async function labOrNone(job: Job, change: Change): Promise<Lab | undefined> {
  try {
    return await openLab(job, change);
  } catch (error) {
    if (error instanceof MissingKeyError) return undefined;
    throw error;
  }
}

interface Survey {
  change: Change;
  referenced: string[];
  root: string;
  /** The text of a config that is there and that loads. */
  existing?: string;
}

/** The work tree with its config, or else with the one that `init` is about to write, less its probes. */
async function survey(job: Job, force: boolean): Promise<Survey> {
  const { head, host } = await job.sources();
  const [path, root] = [configPath(job.settings), present(host).root];
  const tree =
    force && (await configFault(head, job.settings)) !== undefined ? overlay(head, [[path, undefined]]) : head;
  const existing = await (await fileAt(tree, path))?.textInAnyEncoding();
  const settings = existing === undefined ? { ...job.settings, config: undefined } : job.settings;
  const change = await readChange({ base: tree, head: tree, host }, settings);
  if (existing !== undefined) return { change, referenced: [], root, existing };
  const modules = await findModules(tree, modulePatterns(change.config));
  if (modules.length === 0)
    throw new UserError(
      `This repository has no AGENTS.md, CLAUDE.md, SOUL.md or SKILL.md. Write ${path} yourself, and list the prompt's files under "modules".`,
    );
  const referenced = await referencedFiles(modules, tree);
  return {
    change: { ...change, config: { ...change.config, modules: [...DEFAULT_MODULES, ...referenced] } },
    referenced,
    root,
  };
}

function nextSteps({ config, action, probes }: Starter, written: readonly string[], hasKey: boolean): string[] {
  const newWorkflow = written.some((path) => path.includes('/workflows/'));
  const secret =
    config.provider === 'openai-compatible'
      ? 'the variable MODEL_BASE_URL, and the secret MODEL_API_KEY if your server needs one,'
      : 'the secret ANTHROPIC_API_KEY';
  const hasProbes = probes.length + config.probes.length > 0;
  const again = code(`bleedcheck init${hasProbes ? '' : ' --force'}`);
  return [
    !hasKey && `There is no key, so nothing was drafted or tried. For that, set ANTHROPIC_API_KEY and run ${again}.`,
    hasKey && !hasProbes && `The config has no probes. ${again} drafts some, and keeps its other keys.`,
    newWorkflow &&
      action === PLACEHOLDER_ACTION &&
      'In the workflows, replace OWNER with the account that hosts bleedcheck.',
    newWorkflow && `Add ${secret} to the repository.`,
    written.length > 0 && 'Read the files, and commit them.',
  ].filter((step) => step !== false);
}

/** Writes the workflows, a config and case files. The probes of a config that exists are tried, and replaced only by force. */
export async function init(
  job: Job,
  { force = false, focal = [], action = PLACEHOLDER_ACTION }: InitChoices,
): Promise<Initialised> {
  if (!/^[\w.-]+\/[\w.-]+@[\w./-]+$/.test(action))
    throw new UserError(`--action must look like ${PLACEHOLDER_ACTION}.`);
  const { change, referenced, root, existing } = await survey(job, force);
  const [{ config }, path] = [change, configPath(job.settings)];
  if (existing !== undefined && !force && focal.length > 0)
    throw new UserError(`--focal: ${path} exists. Add the probe there, or replace its probes with --force.`);
  const targets = existing === undefined || force ? await chosenTargets(change, focal) : [];
  const sketches = await Promise.all(targets.map((target) => sketchOf(target, change)));
  const agent = await pickPreset(change.base);

  const lab = await labOrNone(job, change);
  try {
    lab?.begin('drafting', sketches.length);
    const wanted = sketches.filter(({ probe }) => lab ?? (probe.origin === 'evals' && config.probes.length === 0));
    const drafts = await writeProbes(wanted, change, (question) => present(lab).consult(question));
    const done = drafts.filter((draft) => 'written' in draft);
    const failures = drafts.flatMap((draft) => ('failure' in draft ? draft.failure : []));
    if (done.length === 0 && failures[0] !== undefined) throw new UserError(`${failures[0]} Nothing was written.`);

    // The files come before the trials, so that a draft that was paid for is not lost to an error.
    const starter = {
      config,
      action,
      agent,
      referenced,
      probes: done.map(({ written }) => written),
      example: targets[0]?.focal ?? 'AGENTS.md',
    };
    const writesConfig = existing === undefined || done.length > 0;
    const files = [...workflowFiles(starter), ...(writesConfig ? configFiles(path, starter, existing) : [])];
    const kept = [...writeFiles(root, files, force), ...(writesConfig ? [] : [path])];
    const written = files.map(([name]) => name).filter((name) => !kept.includes(name));

    const probes = writesConfig
      ? await Promise.all(done.map(({ probe }) => armProbe(change, probe)))
      : await armProbes(change);
    const tried: TryOut = lab ? await tryOut(probes, config, lab) : { metrics: [], problems: [], pullRequestUsd: null };
    const problems = [...failures, ...probes.flatMap(({ probe }) => probe.notes), ...tried.problems];
    const { calls, costUsd } = lab?.spent() ?? NOTHING_SPENT;
    return {
      agent,
      referenced,
      written,
      kept,
      ...tried,
      problems,
      nextSteps: nextSteps(starter, written, lab !== undefined),
      usage: { calls, costUsd },
    };
  } finally {
    lab?.close();
  }
}
