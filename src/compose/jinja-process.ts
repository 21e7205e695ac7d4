// The program that renders one template: a job on standard input, and its result on standard output.
import { json } from 'node:stream/consumers';
import { Environment } from 'minijinja-js';

export interface RenderJob {
  entry: string;
  templates: [name: string, text: string][];
  vars: Record<string, unknown>;
  trimBlocks: boolean;
  lstripBlocks: boolean;
}

interface Fault {
  error: string;
  at?: { name: string; line: number };
}

export type RenderResult = { text: string; read: string[] } | Fault;

/** In instructions. A large real prompt takes a few thousand. */
const FUEL = 20_000_000;
/** MiniJinja escapes values in files with such names. Python's Jinja2 does not. */
const ESCAPED = /\.(html?|xml|json5?|js|ya?ml)(\.(j2|jinja2?))?$/;

function describeFault(error: unknown): Fault {
  // A syntax error goes on to list the source.
  const [text = ''] = (error instanceof Error ? error.message : String(error)).split('\n---');
  if (text.includes('unreachable')) return { error: 'it ran out of memory' };
  const [, what = text, name, line] = /^(.*) \(in (.+):(\d+)\)$/s.exec(text) ?? [];
  const said = what.includes('fuel') ? 'it takes too many steps' : what.slice(0, 300);
  return { error: said, ...(name !== undefined && { at: { name, line: Number(line) } }) };
}

/** MiniJinja names the include that failed, and not why. Rendering that one alone most often tells. */
function rootFault(fault: Fault, renderAlone: (name: string) => unknown, trail: readonly string[] = []): Fault {
  const [, inner] = /^could not render include: error in "(.*)"$/.exec(fault.error) ?? [];
  if (inner === undefined) return fault;
  if (trail.includes(inner)) return { ...fault, error: 'the includes go round in a circle' };
  try {
    renderAlone(inner);
    return fault;
  } catch (error) {
    return rootFault(describeFault(error), renderAlone, [...trail, inner]);
  }
}

function render({ entry, templates, vars, trimBlocks, lstripBlocks }: RenderJob): RenderResult {
  const environment = Object.assign(new Environment(), { trimBlocks, lstripBlocks, fuel: FUEL, debug: false });
  environment.enablePyCompat();
  const read = new Set<number>();
  const faults = new Map<number, unknown>();
  environment.addFilter('bleedcheck_read', (index: number) => (read.add(index), ''));
  templates.forEach(([name, text], index) => {
    const mark = `{{ ${index}|bleedcheck_read }}`;
    const unescaped = ESCAPED.test(name) ? `{% autoescape false %}${text}{% endautoescape %}` : text;
    try {
      environment.addTemplate(name, mark + unescaped.replace(/\r\n?/g, '\n'));
    } catch (error) {
      // A broken file matters only if the render comes to it.
      faults.set(index, error);
      environment.addTemplate(name, mark);
    }
  });
  let result: RenderResult;
  try {
    const text = environment.renderTemplate(entry, vars);
    result = { text, read: templates.flatMap(([name], index) => (read.has(index) ? [name] : [])) };
  } catch (error) {
    result = rootFault(describeFault(error), (name) => environment.renderTemplate(name, vars));
  }
  const broken = [...read].find((index) => faults.has(index));
  return broken === undefined ? result : describeFault(faults.get(broken));
}

void json(process.stdin).then((job) => process.stdout.write(JSON.stringify(render(job as RenderJob))));
