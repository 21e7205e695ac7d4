import { readFileSync } from 'node:fs';
import { markdownTable } from 'markdown-table';
import { parse } from 'yaml';

type Entries = Record<string, { description: string; default?: string }>;

/** The page, with its tables of inputs and outputs written afresh from `action.yml`. */
export function actionDocs(page: string): string {
  const manifest = parse(readFileSync('action.yml', 'utf8')) as Record<string, Entries>;
  return readFileSync(page, 'utf8').replace(/<!-- (inputs|outputs) -->.*?<!-- \/\1 -->/gs, (_, kind: string) => {
    const rows = Object.entries(manifest[kind] ?? {}).map(([name, entry]) => [
      `\`${name}\``,
      entry.description + (entry.default === undefined ? '' : ` The default is \`${entry.default}\`.`),
    ]);
    const table = markdownTable([['Name', 'Meaning'], ...rows], { alignDelimiters: false });
    return `<!-- ${kind} -->\n\n${table}\n\n<!-- /${kind} -->`;
  });
}
