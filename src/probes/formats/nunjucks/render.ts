// Renders nunjucks templates by walking their syntax tree. nunjucks' own renderer would let a template run JavaScript.
import parser, { type Node } from 'nunjucks/src/parser.js';
import { getOrCreate } from '../../../collections.js';
import { readProperty } from '../../../data.js';
import { errorMessage, suggestion, UserError } from '../../../errors.js';
import type { ReadOptions } from '../../case.js';
import { UnsupportedTemplate } from './builtins.js';
import { ENV, evaluate, readName, type Scope } from './expressions.js';

/** The limits for one render and for a whole config. Each `STEP_CHARACTERS` of output counts as a step. */
const MAX_STEPS = { render: 500_000, config: 10_000_000 };
const STEP_CHARACTERS = 16;

export type LookUp = (name: string) => unknown;
/** @param place of the template, for messages */
export type Render = (template: string, lookUp: LookUp, place: string) => string;

/** An invalid template, which promptfoo cannot render either. */
export class BrokenTemplate extends UserError {}

interface Settings extends Pick<ReadOptions, 'skip'> {
  env: Record<string, unknown>;
  customFilters: readonly string[];
  varNames: ReadonlySet<string>;
}

/** The note on a variable that a template uses and a test lacks. @param varNames those that some test defines */
export function describeMissingVar(name: string, varNames: ReadonlySet<string>): string {
  if (varNames.has(name)) return `{{${name}}}, where a test gives it no value`;
  const hint = suggestion(name, [...varNames]).trim();
  return `{{${name}}}, which no test defines${hint && ` (${hint})`}`;
}

function describeMissingField(field: string, target: unknown): string {
  return typeof target === 'string'
    ? `{{${field}}}, which is empty because text has no fields (a variable from a file is text until "| load" parses it)`
    : `{{${field}}}, where a test gives it no value`;
}

type Frames = readonly Map<string, unknown>[];
type Loop = Extract<Node, { typename: 'For' }>;

/** The variables that each iteration of a loop assigns. */
function listIterations(items: unknown, { name }: Loop): [string, unknown][][] {
  const list: unknown[] = typeof items === 'string' ? items.split('') : Array.isArray(items) ? items : [];
  if (name.typename !== 'Array') return list.map((item) => [[readName(name), item]]);
  const rows = Array.isArray(items) ? list : Object.entries(Object(items) as object);
  return rows.map((row) => name.children.map((child, index) => [readName(child), readProperty(row, index)]));
}

function renderTree(root: Node, outer: Omit<Scope, 'capture'>, { skip, varNames }: Settings): string {
  const run = (node: Node, frames: Frames): unknown =>
    evaluate(node, {
      ...outer,
      capture: (body) => write(body, frames),
      lookUp: (name) => {
        const frame = frames.find((each) => each.has(name));
        return frame ? frame.get(name) : outer.lookUp(name);
      },
    });

  const writeLoop = (node: Loop, frames: Frames): string => {
    const iterations = listIterations(run(node.arr, frames), node);
    const { length } = iterations;
    const frame = new Map<string, unknown>();
    if (length === 0) return node.else_ ? write(node.else_, frames) : '';
    const texts = iterations.map((names, at) => {
      for (const [name, value] of names) frame.set(name, value);
      const counts = { index: at + 1, index0: at, revindex: length - at, revindex0: length - at - 1, length };
      frame.set('loop', { ...counts, first: at === 0, last: at === length - 1 });
      return write(node.body, [frame, ...frames]);
    });
    return texts.join('');
  };

  const write = (node: Node, frames: Frames): string => {
    outer.spend(undefined);
    switch (node.typename) {
      case 'Root':
      case 'NodeList':
      case 'Output':
        return node.children.map((child) => write(child, frames)).join('');
      case 'TemplateData':
        return outer.spend(node.value);
      case 'If': {
        const branch = run(node.cond, frames) ? node.body : node.else_;
        return branch ? write(branch, frames) : '';
      }
      case 'For':
        return writeLoop(node, frames);
      case 'Set': {
        const value = run(node.value ?? node.body, frames);
        for (const name of node.targets.map(readName))
          (frames.find((each) => each.has(name)) ?? frames[0])?.set(name, value);
        return '';
      }
      default: {
        const value = run(node, frames);
        const text = [value].join('');
        if (value === undefined && node.typename === 'Symbol') skip(describeMissingVar(node.value, varNames), true);
        if (typeof value === 'object' && text.includes('[object Object]'))
          skip('the fields of a mapping that is printed as [object Object]');
        return outer.spend(text);
      }
    }
  };
  return write(root, [new Map()]);
}

export function createRenderer(settings: Settings): Render {
  const { env, customFilters, skip } = settings;
  const onMissingField = (field: string, target: unknown): void => skip(describeMissingField(field, target), true);
  const trees = new Map<string, Node>();
  const globals = new Map([['env', { ...env, [ENV]: true }]]);
  let steps = 0;
  const spend = <T>(result: T, limit: number): T => {
    const text = typeof result === 'object' ? JSON.stringify(result) : result;
    steps += 1 + (typeof text === 'string' ? text.length / STEP_CHARACTERS : 0);
    if (steps > limit) throw new UnsupportedTemplate('takes too many steps or makes too much text');
    return result;
  };
  return (template, lookUpVar, place) => {
    if (!/\{[{%#]/.test(template)) return template;
    const lookUp: LookUp = (name) => {
      const value = lookUpVar(name);
      return value === undefined ? globals.get(name) : value;
    };
    try {
      const tree = getOrCreate(trees, template, () => parser.parse(template));
      const limit = Math.min(steps + MAX_STEPS.render, MAX_STEPS.config);
      return renderTree(
        tree,
        { lookUp, spend: (result) => spend(result, limit), customFilters, onMissingField },
        settings,
      );
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (error instanceof UnsupportedTemplate || error instanceof RangeError) {
        const reason = error instanceof UnsupportedTemplate ? error.message : 'is too large';
        throw new UserError(`${place}: bleedcheck does not render a template that ${reason}. Write the result out.`);
      }
      throw new BrokenTemplate(
        `${place}: This template does not render (${errorMessage(error)}). Mend it, or put {% raw %} and {% endraw %} around its braces.`,
      );
    }
  };
}

/** promptfoo does not render a text in which any line ends with a tag still open. */
export function hasOpenTag(text: string): boolean {
  if (/\{%\s*raw\s*%\}/.test(text) && /\{%\s*endraw\s*%\}/.test(text)) return false;
  const isOpen = (line: string, opening: string, closer: string): boolean => {
    const start = line.lastIndexOf(opening);
    return start !== -1 && !line.includes(closer, start + opening.length);
  };
  return text.split('\n').some((line) => isOpen(line, '{{', '}') || isOpen(line, '{%', '%') || isOpen(line, '{#', '#'));
}
