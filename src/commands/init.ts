import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { modulePatterns } from '../arms/module-files.js';
import { pickPreset } from '../compose/presets.js';
import { DEFAULT_MODULES } from '../config/choices.js';
import { referencedFiles } from '../drafting/referenced.js';
import { findTargets, type Target, targetNamed } from '../drafting/targets.js';
import { messageOf, present, suggestion, UserError } from '../errors.js';
import { MissingKeyError } from '../models/connect.js';
import { findModules } from '../modules/find.js';
import { overlay } from '../repo/snapshot.js';
import type { Initialised } from '../report/init.js';
import { code } from '../report/words.js';
import { type Drafted, MAX_DRAFTED, sketchOf, withOwnNames, writeProbes } from './drafts.js';
import type { Job } from './job.js';
import { type Lab, NOTHING_SPENT, openLab } from './lab.js';
import { armProbe, armProbes, type Change, readChange } from './prepare.js';
import { configPath } from './rules.js';
import { configFiles, PLACEHOLDER_ACTION, workflowFiles } from './starter.js';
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

/** The work tree as it would be with the config that `init` is about to write, less its probes. */
async function survey(job: Job, force: boolean): Promise<{ change: Change; referenced: string[]; root: string }> {
  const { head, host } = await job.sources();
  const path = configPath(job.settings);
  const tree = force ? overlay(head, [[path, undefined]]) : head;
  const settings = tree.files.has(path) ? job.settings : { ...job.settings, config: undefined };
  const found = await readChange({ base: tree, head: tree, host }, settings);
  const root = present(host).root;
  if (found.rules.from !== null) return { change: found, referenced: [], root };
  const modules = await findModules(tree, modulePatterns(found.config));
  if (modules.length === 0)
    throw new UserError(
      `This repository has no AGENTS.md, CLAUDE.md, SOUL.md or SKILL.md. Write ${path} yourself, and list the prompt's files under "modules".`,
    );
  const referenced = await referencedFiles(modules, tree);
  const config = { ...found.config, modules: [...DEFAULT_MODULES, ...referenced] };
  return { change: { ...found, config }, referenced, root };
}

/** Writes a workflow, a config and case files. A config that exists is kept, and its probes are tried. */
export async function init(
  job: Job,
  { force = false, focal = [], action = PLACEHOLDER_ACTION }: InitChoices,
): Promise<Initialised> {
  if (!/^[\w.-]+\/[\w.-]+@[\w./-]+$/.test(action))
    throw new UserError(`--action must look like ${PLACEHOLDER_ACTION}.`);
  const { change, referenced, root } = await survey(job, force);
  const { config } = change;
  const isNew = change.rules.from === null;
  if (!isNew && focal.length > 0)
    throw new UserError(`--focal: ${change.rules.path} exists. Add the probe there, or replace it with --force.`);
  const targets = isNew ? await chosenTargets(change, focal) : [];
  const sketches = await Promise.all(targets.map((target) => sketchOf(target, change)));
  const agent = await pickPreset(change.base);

  const lab = await labOrNone(job, change);
  try {
    lab?.begin('drafting', sketches.length);
    const wanted = lab ? sketches : sketches.filter(({ probe }) => probe.origin === 'evals');
    const drafts: Drafted[] = await writeProbes(wanted, change, (question) => present(lab).consult(question));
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
    const files = [...workflowFiles(starter), ...(isNew ? configFiles(configPath(job.settings), starter) : [])];
    const kept = [...writeFiles(root, files, force), ...(isNew ? [] : [change.rules.path])];

    let tried: TryOut = { metrics: [], problems: [], pullRequestUsd: null };
    if (lab) {
      const probes = isNew
        ? await Promise.all(done.map(({ probe }) => armProbe(change, probe)))
        : await armProbes(change);
      tried = await tryOut(probes, config, lab);
    }
    const written = files.map(([path]) => path).filter((path) => !kept.includes(path));
    const newWorkflow = written.some((path) => path.includes('/workflows/'));
    const secret =
      config.provider === 'openai-compatible'
        ? 'the variable MODEL_BASE_URL, and the secret MODEL_API_KEY if your server needs one,'
        : 'the secret ANTHROPIC_API_KEY';
    const nextSteps = [
      !lab &&
        `There is no key, so nothing was drafted or tried. For that, set ANTHROPIC_API_KEY and run ${code(`bleedcheck init${isNew ? ' --force' : ''}`)}.`,
      newWorkflow &&
        action === PLACEHOLDER_ACTION &&
        'In the workflows, replace OWNER with the account that hosts bleedcheck.',
      newWorkflow && `Add ${secret} to the repository.`,
      written.length > 0 && 'Read the files, and commit them.',
    ].filter((step) => step !== false);
    const { calls, costUsd } = lab?.spent() ?? NOTHING_SPENT;
    const notes = done.flatMap(({ probe }) => probe.notes);
    return {
      agent,
      referenced,
      written,
      kept,
      ...tried,
      problems: [...failures, ...notes, ...tried.problems],
      nextSteps,
      usage: { calls, costUsd },
    };
  } finally {
    lab?.close();
  }
}
