// The arms of an audit: the prompt as it stands, changed in one way that should not matter.
import { message } from '../compose/composition.js';
import type { ConditionName } from '../config/choices.js';
import { splitModuleName } from '../config/values.js';
import { UserError } from '../errors.js';
import { findModules, isSkill, type Module, moduleAt } from '../modules/find.js';
import { nearestFirst } from '../modules/nearness.js';
import {
  focalText,
  freeSections,
  type Outline,
  parseOutline,
  reformed,
  withAddition,
  without,
} from '../modules/reshape.js';
import { readSkill } from '../modules/skill.js';
import type { Probe } from '../probes/probe.js';
import { overlay, textBlob } from '../repo/snapshot.js';
import type { Arm, Arms } from './arms.js';
import { ARCHETYPE, VOLUME_LINES, buildVolume } from './material.js';
import { samePrompt } from './tested.js';

const DOSES = [100, VOLUME_LINES, 400, 800];
/** Each one more makes every other comparison stricter. */
const MAX_LEFT_OUT = 30;

export interface Condition {
  name: string;
  /** What was changed or, with no arm, why nothing could be. */
  description: string;
  /** For `leave-out`. */
  module?: string;
  /** The text that was added. */
  added?: string;
  arm?: Arm;
}

export interface ConditionInputs {
  probe: Probe;
  arms: Arms;
  /** A user's own material. */
  volume?: string;
  content?: string;
  /** True when the user's own agent gets the files, and may ignore the composed prompt. */
  readsFiles: boolean;
}

/** A module in the prompt, with the headings of its focal sections. */
interface Part {
  module: Module;
  headings: string[];
  isFocal: boolean;
  outline: () => Promise<Outline>;
}

type Rewrite = readonly [part: Part, text: string | undefined];

async function listParts({ probe, arms: { base, recipe } }: ConditionInputs): Promise<Part[]> {
  const focal = await Promise.all(
    probe.focal
      .map(splitModuleName)
      .map(async ({ path, heading }) => ({ path: (await moduleAt(base.files, path))?.path ?? path, heading })),
  );
  const shown = [...(base.parts ?? [])].filter(([, text]) => text !== '').map(([path]) => path);
  const paths = [...shown, ...focal.map(({ path }) => path)];
  const modules = (await findModules(base.files, recipe.modules, paths)).filter(
    ({ path }) => !base.parts || paths.includes(path),
  );
  const ordered = nearestFirst(
    modules,
    ({ path }) => path,
    focal.map(({ path }) => path),
  );
  return ordered.map((module) => {
    const own = focal.filter(({ path }) => path === module.path);
    const headings = own.flatMap(({ heading }) => heading ?? []);
    return {
      module,
      headings,
      isFocal: headings.length < own.length,
      outline: async () => parseOutline(await module.blob.text(), headings),
    };
  });
}

class Builder {
  constructor(
    private readonly setting: ConditionInputs,
    private readonly parts: readonly Part[],
  ) {}

  private get others(): Part[] {
    return this.parts.filter(({ isFocal }) => !isFocal);
  }

  async volume(lines: number): Promise<Condition> {
    const {
      volume: own,
      arms: { base },
      readsFiles,
    } = this.setting;
    const added = own !== undefined && lines === VOLUME_LINES ? own.trim() : buildVolume(lines, own);
    const name = lines === VOLUME_LINES ? 'volume' : `volume-${lines}`;
    const what = `an unrelated module of ${added.split('\n').length} lines`;
    if (readsFiles) return this.appending(name, what, added);
    const prompt = [...base.prompt, ...message(base.prompt.at(-1)?.role === 'system' ? 'system' : 'user', [added])];
    return { name, description: `Adds ${what} at the end of the prompt.`, added, arm: { prompt, files: base.files } };
  }

  content(): Promise<Condition> {
    return this.appending('content', 'an unrelated archetype', this.setting.content ?? ARCHETYPE);
  }

  async form(): Promise<Condition> {
    const markdown = this.others.filter(({ module }) => /\.(md|mdx|markdown)$/i.test(module.path));
    const arm = await this.rewriting(
      await Promise.all(markdown.map(async (part): Promise<Rewrite> => [part, reformed(await part.outline())])),
    );
    const description = arm
      ? 'Changes the heading levels, emoji marks and section order of the non-focal modules.'
      : this.noModule('Markdown module with a heading');
    return { name: 'form', description, arm };
  }

  async alone(): Promise<Condition> {
    const focal = this.parts.filter(({ isFocal, headings }) => isFocal || headings.length > 0);
    if (focal.length === 0) return { name: 'alone', description: 'A routing probe has no focal module.' };
    const texts = focal.map(async ({ module, isFocal, outline }) => {
      if (!isFocal) return focalText(await outline());
      return isSkill(module) ? (await readSkill(module)).body : module.blob.text();
    });
    const prompt = message(
      'system',
      (await Promise.all(texts)).map((text) => text.trim()),
    );
    const files = this.filesWith(
      await Promise.all(
        this.others.map(async (part): Promise<Rewrite> => [
          part,
          isSkill(part.module) && part.headings.length === 0 ? undefined : focalText(await part.outline()),
        ]),
      ),
    );
    return { name: 'alone', description: 'The focal module by itself.', arm: { prompt, files } };
  }

  async leaveOut(): Promise<Condition[]> {
    // A routing probe's requests have to leave a skill that is gone.
    const parts = this.others.filter(({ module }) => !(this.setting.probe.routing && isSkill(module)));
    const units = parts.map(async (part): Promise<{ module: string; rewrite: Rewrite }[]> => {
      const { path } = part.module;
      // An empty file can still be included or imported.
      if (part.headings.length === 0) return [{ module: path, rewrite: [part, isSkill(part.module) ? undefined : ''] }];
      const outline = await part.outline();
      return freeSections(outline).map((section) => ({
        module: `${path}#${section.title}`,
        rewrite: [part, without(outline, section)],
      }));
    });
    const all = (await Promise.all(units)).flat();
    const conditions: Condition[] = [];
    for (const { module: plain, rewrite } of all.slice(0, MAX_LEFT_OUT)) {
      const module = conditions.some((each) => each.module === plain) ? `${plain} (${conditions.length + 1})` : plain;
      const arm = await this.rewriting([rewrite]);
      const description = arm
        ? `Leaves out \`${module}\`.`
        : 'The prompt is the same without it, or cannot be composed.';
      conditions.push({ name: `without ${module}`, module, description, arm });
    }
    if (all.length === 0) return [{ name: 'leave-out', description: this.noModule('module') }];
    const rest = {
      name: 'leave-out',
      description: `${all.length - MAX_LEFT_OUT} more modules were not left out: only the nearest ${MAX_LEFT_OUT} are.`,
    };
    return all.length > MAX_LEFT_OUT ? [...conditions, rest] : conditions;
  }

  /** Tries the shared files before the skills, and the longest first. */
  private async appending(name: string, what: string, added: string): Promise<Condition> {
    const { parts } = this.setting.arms.base;
    const rank = ({ module }: Part): number => (isSkill(module) ? 0 : 2 ** 30) + (parts?.get(module.path)?.length ?? 0);
    const prose = this.others.filter(({ module }) => /\.(md|mdx|markdown|txt|j2|jinja2?)$/i.test(module.path));
    const ending = added.trim().split('\n').at(-1) ?? '';
    for (const part of prose.sort((one, other) => rank(other) - rank(one)).slice(0, 10)) {
      const arm = await this.rewriting([[part, withAddition(await part.outline(), added)]]);
      if (arm?.prompt.some(({ content }) => content.includes(ending)))
        return { name, description: `Appends ${what} to \`${part.module.path}\`.`, added, arm };
    }
    return { name, description: this.noModule('text file to append to') };
  }

  private noModule(kind: string): string {
    const { compose, skills } = this.setting.arms.recipe;
    return `The prompt has no non-focal ${kind}.${typeof compose === 'string' && skills !== 'all' ? ' Set `skills: all` to load the other skills.' : ''}`;
  }

  private filesWith(rewrites: readonly Rewrite[]): Arm['files'] {
    return overlay(
      this.setting.arms.base.files,
      rewrites.map(([{ module }, text]) => [module.path, text === undefined ? undefined : textBlob(text, module.blob)]),
    );
  }

  /** Undefined when that changes nothing, or breaks the prompt's builder. */
  private async rewriting(rewrites: readonly Rewrite[]): Promise<Arm | undefined> {
    const { arms } = this.setting;
    try {
      const arm = await arms.composeArm(this.filesWith(rewrites));
      return samePrompt(arm, arms.base) ? undefined : arm;
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }
}

export async function buildConditions(names: readonly ConditionName[], setting: ConditionInputs): Promise<Condition[]> {
  const builder = new Builder(setting, await listParts(setting));
  const builders: Record<ConditionName, () => Promise<Condition | Condition[]>> = {
    volume: () => builder.volume(VOLUME_LINES),
    content: () => builder.content(),
    form: () => builder.form(),
    alone: () => builder.alone(),
    placebo: () =>
      Promise.resolve({ name: 'placebo', description: 'The prompt against itself.', arm: setting.arms.base }),
    doses: () => Promise.all(DOSES.map((lines) => builder.volume(lines))),
    'leave-out': () => builder.leaveOut(),
  };
  const conditions: Condition[] = [];
  for (const name of new Set(names)) {
    if (name !== 'volume' || !names.includes('doses')) conditions.push(...[await builders[name]()].flat());
  }
  return conditions;
}
