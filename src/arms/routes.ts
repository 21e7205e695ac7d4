import type { Composition } from '../compose/composition.js';
import type { Edit } from '../modules/edits.js';
import { isSkill, type Module } from '../modules/find.js';
import { readField, isHidden, readSkill, type Skill } from '../modules/skill.js';
import type { Route } from '../probes/routing.js';

/** All that a list can show of a skill, but for its place. */
function serialiseEntry(skill: Skill): string {
  const { name, description, body } = skill;
  return JSON.stringify([
    name,
    description || body.trim().split('\n', 1),
    readField(skill, 'when_to_use'),
    isHidden(skill),
  ]);
}

/** The skills whose own entries were added, changed or removed, as they are at base and at head. */
export async function editedEntries(edits: readonly Edit[]): Promise<Skill[]> {
  const read = async (module?: Module): Promise<Skill | undefined> =>
    module && isSkill(module) ? readSkill(module) : undefined;
  const sides = edits.map(async (edit) => {
    const [before, after] = await Promise.all([read(edit.before), read(edit.after)]);
    const unlinked = edit.status === 'modified' && edit.hunks.length === 0;
    return !unlinked && before && after && serialiseEntry(before) === serialiseEntry(after)
      ? []
      : [before ?? [], after ?? []].flat();
  });
  return (await Promise.all(sides)).flat();
}

/**
 * The skills that either arm lists. A skill counts as edited only if its own entry was: the model picks before it sees
 * a body, and an entry that a cap cut short is the victim of other edits.
 */
export async function listRoutes(arms: readonly Composition[], edits: readonly Edit[]): Promise<Route[]> {
  const edited = new Set((await editedEntries(edits)).map(({ path }) => path));
  const routes = new Map<string, Route>();
  for (const { name, path, location } of arms.flatMap(({ listed }) => listed)) {
    const known = routes.get(name);
    // Where several skills have one name, an unedited one is enough to guard it.
    routes.set(name, {
      name,
      locations: [...(known?.locations ?? []), location],
      edited: (known?.edited ?? true) && edited.has(path),
    });
  }
  return [...routes.values()];
}
