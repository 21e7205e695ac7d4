import type { SkillLoading } from '../config/choices.js';
import type { ComposeSpec } from '../config/compose.js';
import { findModules } from '../modules/find.js';
import type { Host } from '../repo/host.js';
import type { Snapshot } from '../repo/snapshot.js';
import { composeCommand } from './command.js';
import type { Composition } from './composition.js';
import { composeConcat } from './concat.js';
import { composeFiles } from './files.js';
import { composePreset, PRESETS, type AgentSetting } from './presets.js';
import { composeTemplate } from './template.js';

/** How one probe's prompt is put together. */
export interface Recipe extends AgentSetting {
  /** `auto` picks `catalog` when it finds no agent. The prompt then has only the appended modules. */
  compose: Exclude<ComposeSpec, 'auto'> | 'catalog';
  /** True when `compose: auto` chose the mode. */
  picked: boolean;
  skills: SkillLoading;
  /** The patterns of the modules. */
  modules: readonly string[];
  /** Throws if commands are not allowed to run. */
  host: () => Host;
}

/** The paths of the modules that a conversation has in addition to the agent's initial prompt. */
export interface Load {
  /** The skills whose bodies are loaded. */
  bodies: ReadonlySet<string>;
  /** Modules that the preset does not look at. They follow its prompt, as `concat` joins them. */
  appended: ReadonlySet<string>;
}

export function composeLabel({ compose }: Recipe): string {
  if (typeof compose === 'string') return compose;
  if ('files' in compose) return 'files';
  return 'template' in compose ? 'template' : 'command';
}

export async function composePrompt(snapshot: Snapshot, recipe: Recipe, load: Load): Promise<Composition> {
  const { compose, modules } = recipe;
  if (typeof compose === 'object') {
    if ('files' in compose) return composeFiles(await findModules(snapshot, compose.files));
    return 'template' in compose
      ? composeTemplate(snapshot, compose)
      : composeCommand(snapshot, compose, recipe.host());
  }
  const loads = (path: string): boolean => load.bodies.has(path);
  if (compose === 'concat') return composeConcat(await findModules(snapshot, modules), loads);

  const candidates = load.appended.size === 0 ? [] : await findModules(snapshot, modules, [...load.appended]);
  const rest = await composeConcat(
    candidates.filter(({ path }) => load.appended.has(path)),
    loads,
  );
  if (compose === 'catalog') return rest;
  const own = await composePreset(PRESETS[compose], snapshot, recipe, load.bodies);
  // A system message can only come first, so the appended text takes the role of the last message.
  const role = own.prompt.at(-1)?.role ?? 'system';
  return {
    prompt: [...own.prompt, ...rest.prompt.map(({ content }) => ({ role, content }))],
    parts: new Map([...own.parts, ...rest.parts]),
    listed: [...own.listed, ...rest.listed],
  };
}
