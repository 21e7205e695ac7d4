// Writes every generated file. With --check it writes nothing, and fails if a committed one is out of date.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { generateDtsBundle } from 'dts-bundle-generator';
import { createGenerator } from 'ts-json-schema-generator';
import { bundle } from './bundle.js';
import { actionManifest, configJsonSchema, withTables } from './reference.js';

function reportSchema(): string {
  const generator = createGenerator({
    path: 'src/report/report.ts',
    tsconfig: 'tsconfig.json',
    skipTypeCheck: true,
    // Later releases add fields, and a report with more of them must still fit this schema.
    additionalProperties: true,
  });
  return `${JSON.stringify(generator.createSchema('Report'), null, 2)}\n`;
}

function declarations(): string {
  const entry = { filePath: 'src/index.ts', output: { exportReferencedTypes: false, noBanner: true } };
  return generateDtsBundle([entry], { preferredConfigPath: 'tsconfig.json' }).join('');
}

const files = await bundle();
files.set('dist/index.d.ts', declarations());
files.set('schemas/report.schema.json', reportSchema());
files.set('schemas/config.schema.json', configJsonSchema());
files.set('action.yml', actionManifest());
for (const page of readdirSync('docs').filter((name) => name.endsWith('.md')))
  files.set(`docs/${page}`, withTables(`docs/${page}`));

const inDist = existsSync('dist') ? readdirSync('dist', { recursive: true, encoding: 'utf8' }) : [];
const strays = inDist
  .map((name) => `dist/${name.replaceAll('\\', '/')}`)
  .filter((path) => statSync(path).isFile() && !files.has(path));
const stale = [...files].filter(([path, text]) => !existsSync(path) || !readFileSync(path).equals(Buffer.from(text)));

if (!process.argv.includes('--check')) {
  for (const path of strays) rmSync(path);
  for (const [path, text] of stale) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: path === 'dist/cli.js' ? 0o755 : 0o644 });
  }
} else if (strays.length + stale.length > 0) {
  const paths = [...strays, ...stale.map(([path]) => path)];
  console.error(`These do not match the source. Run "npm run build" and commit them.\n${paths.join('\n')}`);
  process.exitCode = 1;
} else {
  console.log(`All ${files.size} generated files match the source.`);
}
