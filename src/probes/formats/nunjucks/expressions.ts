// Evaluates the expressions in a template's syntax tree.
import type { Node } from 'nunjucks/src/parser.js';
import { readProperty } from '../../../data.js';
import { applyFilter, callMethod, COMPARISONS, OPERATORS, range, TESTS, UnsupportedTemplate } from './builtins.js';

/** Marks the mapping that templates know as `env`. */
export const ENV = Symbol('env');

export interface Scope {
  lookUp: (name: string) => unknown;
  /** Charges one step, plus the size of the result, against the step limit. Returns the result. */
  spend: <T>(result: T) => T;
  /** Renders the body of a `set` or `filter` block. */
  capture: (body: Node) => string;
  /** Reports a field, such as `d.x`, that `target` does not have. */
  onMissingField: (field: string, target: unknown) => void;
  /** The names of the config's `nunjucksFilters`, which are code. */
  customFilters: readonly string[];
}

const LEFT_TO_RIGHT = /^(Concat (Add|Sub)|Add Sub|Mul Div|(Mul|Div) Mod)$/;
const INFIX = /^(Concat|Add|Sub|Mul|Div|Mod)$/;

/** nunjucks compiles operators without brackets, so JavaScript's precedence applies: `not a == b` is `(not a) == b`. */
function applyPrecedence(node: Node): Node {
  if (node.typename === 'Not') {
    const target = applyPrecedence(node.target);
    if (target.typename === 'Compare') return { typename: 'Compare', ops: target.ops, expr: negate(target.expr) };
    if ('left' in target && INFIX.test(target.typename))
      return { typename: target.typename, left: negate(target.left), right: target.right };
  }
  if (!('left' in node && 'left' in node.right && LEFT_TO_RIGHT.test(`${node.typename} ${node.right.typename}`)))
    return node;
  const left = { typename: node.typename, left: node.left, right: node.right.left };
  return applyPrecedence({ typename: node.right.typename, left, right: node.right.right });
}

function negate(target: Node): Node {
  return { typename: 'Not', target };
}

export function readName(node: Node): string {
  return node.typename === 'Symbol' || node.typename === 'Literal' ? String(node.value) : node.typename;
}

function formatPath(node: Node): string {
  return node.typename === 'LookupVal' ? `${formatPath(node.target)}.${readName(node.val)}` : readName(node);
}

function call(callee: Node, values: unknown[], scope: Scope): unknown {
  if (callee.typename === 'LookupVal')
    return callMethod(evaluate(callee.target, scope), String(evaluate(callee.val, scope)), values);
  if (readName(callee) === 'range') return range(values);
  throw new UnsupportedTemplate(`calls "${readName(callee)}"`);
}

/** promptfoo would look up a missing name in the process's environment, which a case file must not read. */
function readEnv(env: unknown, key: unknown): unknown {
  const value = readProperty(env, key);
  if (value === undefined) throw new UnsupportedTemplate(`reads the environment variable ${String(key)}`);
  return value;
}

export function evaluate(parsed: Node, scope: Scope): unknown {
  const node = applyPrecedence(parsed);
  const run = (child: Node): unknown => evaluate(child, scope);
  scope.spend(undefined);
  switch (node.typename) {
    case 'Literal':
      if (node.value instanceof RegExp) throw new UnsupportedTemplate('uses a regular expression');
      return node.value;
    case 'Symbol':
      return scope.lookUp(node.value);
    case 'Group':
      return node.children.map(run).at(-1);
    case 'Array':
      return scope.spend(node.children.map(run));
    case 'Dict':
    case 'KeywordArgs': {
      const entries = Object.fromEntries(node.children.map(({ key, value }) => [key.value, run(value)]));
      return scope.spend(node.typename === 'Dict' ? entries : { ...entries, __keywords: true });
    }
    case 'LookupVal': {
      const target = run(node.target);
      const value = (Object.hasOwn(Object(target) as object, ENV) ? readEnv : readProperty)(target, run(node.val));
      if (value === undefined && target !== undefined) scope.onMissingField(formatPath(node), target);
      return value;
    }
    case 'InlineIf':
      if (run(node.cond)) return run(node.body);
      return node.else_ ? run(node.else_) : '';
    case 'Capture':
      return scope.capture(node.body);
    case 'Filter': {
      const name = readName(node.name);
      if (scope.customFilters.includes(name))
        throw new UnsupportedTemplate(`uses the filter "${name}", which is code in "nunjucksFilters"`);
      return scope.spend(applyFilter(name, scope.spend(node.args.children.map(run))));
    }
    case 'FunCall':
      return scope.spend(call(node.name, node.args.children.map(run), scope));
    case 'Not':
      return !run(node.target);
    case 'Neg':
      return -Number(run(node.target));
    case 'Pos':
      return Number(run(node.target));
    case 'And':
    case 'Or': {
      const left = run(node.left);
      return Boolean(left) === (node.typename === 'And') ? run(node.right) : left;
    }
    case 'Is': {
      const name = readName(node.right.typename === 'FunCall' ? node.right.name : node.right);
      const test = TESTS.get(name);
      if (!test) throw new UnsupportedTemplate(`uses the test "${name}"`);
      return test(run(node.left));
    }
    case 'Compare':
      return node.ops.reduce(
        (left, { type, expr }) => COMPARISONS.get(type)?.(left as number, run(expr) as number),
        run(node.expr),
      );
    default:
      if (!('left' in node)) throw new UnsupportedTemplate(`uses the tag "${node.typename.toLowerCase()}"`);
      return scope.spend(OPERATORS[node.typename](run(node.left) as number, run(node.right) as number));
  }
}
