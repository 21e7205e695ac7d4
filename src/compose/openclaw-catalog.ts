// OpenClaw's list of skills, under its size caps.
import { isHidden, type Skill } from '../modules/skill.js';
import { firstByName, largest, sharedNames, squeezed, unloadable, whyUnloadable } from './catalog.js';
import { absolute, type Catalog, sliced } from './preset.js';

const CAPS = { skills: 150, characters: 18_000, shortDescription: 220, fileBytes: 256_000 };
/** A description with less room than this is dropped. */
const LEAST_ROOM = 4;
const INTRO = "Where a task matches a skill below, read that skill's file at its location and follow it.";

/** OpenClaw's own words around the entries count toward the cap. They are longer when it has to say "150 of 200". */
const OVERHEAD = {
  whole: { all: 370, some: 444 },
  shortened: { all: 481, some: 493 },
  dropped: { all: 464, some: 476 },
};

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

function element(tag: string, text: string): string {
  return text && `    <${tag}>${text.replace(/[&<>"']/g, (sign) => `&${ENTITIES[sign] ?? ''};`)}</${tag}>\n`;
}

function readDescription({ description, fields }: Skill, room: number): string {
  if (room === Infinity) return String(fields.description).trim();
  if (description.length <= room) return description;
  return room === 0 ? '' : `${sliced(description, 0, room - 3).trimEnd()}...`;
}

function formatEntry(skill: Skill, room: number): string {
  const fields = { name: skill.name, description: readDescription(skill, room), location: absolute(skill.location) };
  const elements = Object.entries(fields).map(([tag, text]) => element(tag, text));
  return `  <skill>\n${elements.join('')}  </skill>\n`;
}

/** It shortens every description, then drops them, and then drops the last skills. */
function fitted(skills: readonly Skill[]): { count: number; room: number } {
  const fits = (count: number, room: number): boolean => {
    const short = room === 0 ? OVERHEAD.dropped : OVERHEAD.shortened;
    const { all, some } = room === Infinity ? OVERHEAD.whole : short;
    const overhead = count === skills.length ? all : some + `${count}${skills.length}`.length;
    return (
      skills.slice(0, count).reduce((size, skill) => size + formatEntry(skill, room).length, overhead) <=
      CAPS.characters
    );
  };
  const most = Math.min(skills.length, CAPS.skills);
  if (fits(most, Infinity)) return { count: most, room: Infinity };
  const count = largest(most, (size) => fits(size, 0));
  const room = largest(CAPS.shortDescription, (size) => size < LEAST_ROOM || fits(count, size));
  return { count, room: room < LEAST_ROOM ? 0 : room };
}

function whySkipped(skill: Skill): string | undefined {
  if (Buffer.byteLength(skill.text) > CAPS.fileBytes) return `it is over ${CAPS.fileBytes} bytes`;
  return skill.sloppy ? 'a value in its frontmatter needs quotes' : whyUnloadable(skill);
}

export function openClawCatalog(found: readonly Skill[]): Catalog {
  const faults = new Map(found.map((skill) => [skill, whySkipped(skill)]));
  const loadable = found.filter((skill) => faults.get(skill) === undefined);
  const winners = firstByName(loadable);
  const skills = loadable
    .filter((skill) => winners.get(skill) === skill && !isHidden(skill))
    .sort((one, other) => one.name.localeCompare(other.name, 'en'));
  const { count, room } = fitted(skills);
  const entries = new Map(skills.slice(0, count).map((skill) => [skill.path, formatEntry(skill, room)]));
  const squeeze = { agent: 'OpenClaw', cap: `${CAPS.skills} skills or ${CAPS.characters} characters`, room };
  return {
    text: count === 0 ? '' : `${INTRO}\n\n<available_skills>\n${[...entries.values()].join('')}</available_skills>`,
    entries,
    serves: new Map([...winners].map(([{ path }, winner]) => [path, winner])),
    losses: [
      ...[...faults].flatMap(([skill, fault]) =>
        fault ? unloadable(skill, `OpenClaw skips it, since ${fault}.`) : [],
      ),
      ...sharedNames(loadable, 'OpenClaw loads that one and not this'),
      ...skills.flatMap((skill) => squeezed(skill, skill.description, entries.has(skill.path), squeeze)),
    ],
  };
}
