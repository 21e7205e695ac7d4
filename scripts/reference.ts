// The config's descriptions are written once, in its zod schema. The JSON Schema, the action's inputs and the tables in
// the docs all come from there.
import { readFileSync } from 'node:fs';
import { markdownTable } from 'markdown-table';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { auditFields } from '../src/config/audit.js';
import { caseFields } from '../src/config/cases.js';
import { commandFields } from '../src/config/commands.js';
import { templateFields } from '../src/config/compose.js';
import { metricFields } from '../src/config/metrics.js';
import { pressureFields } from '../src/config/pressure.js';
import { probeFields, toolFields } from '../src/config/probes.js';
import { configFields, configSchema, overridable } from '../src/config/schema.js';

type Fields = Record<string, z.ZodType>;
type Entries = Record<string, { description: string; default?: string }>;

function withoutLinks(markdown: string): string {
  return markdown.replace(/\[([^\]]+)\]\([^)]+\)/g, '$1');
}

/** A default that is an empty list or mapping goes without saying. */
function meaningOf(field: z.ZodType): string {
  const fallback = field.safeParse(undefined).data;
  const plain = ['string', 'number', 'boolean'].includes(typeof fallback) && fallback !== '';
  return `${field.description ?? ''}${plain ? ` The default is \`${String(fallback)}\`.` : ''}`;
}

export function configJsonSchema(): string {
  const schema = z.toJSONSchema(configSchema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      if (jsonSchema.description !== undefined) jsonSchema.description = withoutLinks(jsonSchema.description);
    },
  });
  return `${JSON.stringify({ title: 'The config of bleedcheck', ...schema }, null, 2)}\n`;
}

/** `action.yml`, with each input that is also a config key described as that key is. */
export function actionManifest(): string {
  const manifest = parseDocument(readFileSync('action.yml', 'utf8'));
  for (const [name, field] of Object.entries(overridable)) {
    manifest.setIn(['inputs', name, 'description'], manifest.createNode(withoutLinks(meaningOf(field))));
  }
  return manifest.toString({ lineWidth: 0, singleQuote: true });
}

function rowsOf(kind: string): [string, string][] {
  const tables: Record<string, Fields> = {
    config: configFields,
    probe: probeFields,
    case: caseFields,
    metric: metricFields,
    tool: toolFields,
    pressure: pressureFields,
    audit: auditFields,
    template: templateFields,
    command: commandFields,
  };
  const fields = tables[kind];
  if (fields) return Object.entries(fields).map(([name, field]) => [name, meaningOf(field)]);
  const entries = (parseDocument(actionManifest()).toJS() as Record<string, Entries>)[kind];
  if (!entries) throw new Error(`There is no table "${kind}".`);
  return Object.entries(entries).map(([name, entry]) => [
    name,
    entry.description + (entry.default === undefined ? '' : ` The default is \`${entry.default}\`.`),
  ]);
}

/** A page, with each table between `<!-- NAME -->` and `<!-- /NAME -->` written afresh. */
export function withTables(page: string): string {
  return readFileSync(page, 'utf8').replace(/<!-- (\w+) -->.*?<!-- \/\1 -->/gs, (_, kind: string) => {
    const rows = rowsOf(kind).map(([name, meaning]) => [`\`${name}\``, meaning]);
    return `<!-- ${kind} -->\n\n${markdownTable([['Name', 'Meaning'], ...rows], { alignDelimiters: false })}\n\n<!-- /${kind} -->`;
  });
}
