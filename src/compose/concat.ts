import { byText, isSkill, type Module } from '../modules/find.js';
import { readSkill, type Skill } from '../modules/skill.js';
import { type Composition, systemPrompt } from './composition.js';
import { composeFiles } from './files.js';

function entryOf({ name, description }: Skill): string {
  return description === '' ? `- ${name}` : `- ${name}: ${description}`;
}

/** The instruction files in order, then a list of every skill by name, then the bodies of the loaded skills. */
export async function composeConcat(
  modules: readonly Module[],
  loads: (path: string) => boolean,
): Promise<Composition> {
  const [instructions, skills] = await Promise.all([
    composeFiles(modules.filter((module) => !isSkill(module))),
    Promise.all(modules.filter(isSkill).map(readSkill)),
  ]);
  skills.sort((one, other) => byText(one.name, other.name));
  const bodyOf = (skill: Skill): string => (loads(skill.path) ? skill.body.trim() : '');
  const catalog = skills.length === 0 ? '' : `# Skills\n\n${skills.map(entryOf).join('\n')}`;
  return {
    prompt: systemPrompt([...instructions.parts.values(), catalog, ...skills.map(bodyOf)]),
    parts: new Map([
      ...instructions.parts,
      ...skills.map((skill) => [skill.path, entryOf(skill) + bodyOf(skill)] as const),
    ]),
  };
}
