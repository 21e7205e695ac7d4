import type { SkillLoading } from '../config/choices.js';
import type { ComposeSpec } from '../config/schema.js';
import { findModules } from '../modules/find.js';
import type { Snapshot } from '../repo/snapshot.js';
import type { Composition } from './composition.js';
import { composeConcat } from './concat.js';
import { composeFiles } from './files.js';

/** How one probe's prompt is put together. */
export interface Recipe {
  compose: ComposeSpec;
  skills: SkillLoading;
  /** The patterns of the modules. */
  modules: readonly string[];
}

/** The patterns of every file that a recipe can read. */
export function patternsOf({ compose, modules }: Recipe): readonly string[] {
  return compose === 'concat' ? modules : compose.files;
}

/** @param inUse the paths of the skills that the conversation has loaded */
export async function composePrompt(
  snapshot: Snapshot,
  recipe: Recipe,
  inUse: ReadonlySet<string>,
): Promise<Composition> {
  const modules = await findModules(snapshot, patternsOf(recipe));
  if (recipe.compose !== 'concat') return composeFiles(modules);
  return composeConcat(modules, (path) => recipe.skills === 'all' || inUse.has(path));
}
