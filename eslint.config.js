import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of `src/` that each one may import. Any may import `config/`, `errors.ts` and `subprocess.ts`. */
const LOWER = ['report', 'protocol', 'arms', 'probes', 'compose', 'modules', 'models', 'repo', 'stats'];
const MAY_IMPORT = {
  commands: [...LOWER, 'drafting', 'pressure', '\\.\\./schemas'],
  pressure: ['arms', 'probes', 'modules', 'models', 'repo'],
  drafting: ['arms', 'probes', 'compose', 'modules', 'models', 'repo'],
  github: ['repo'],
  report: [],
  protocol: ['probes', 'models', 'stats'],
  arms: ['probes', 'compose', 'modules', 'repo'],
  probes: ['repo', 'models'],
  compose: ['modules', 'repo'],
  modules: ['repo'],
  models: [],
  repo: [],
  stats: [],
  config: [],
};

const layers = Object.entries(MAY_IMPORT).flatMap(([folder, allowed]) => {
  const message = 'Imports point one way: see docs/development.md.';
  return [1, 2].map((depth) => {
    const outside = (folders) =>
      `^(\\.\\./){${depth}}(?!(${['config', 'errors', 'subprocess', ...folders].join('|')})\\b)`;
    const patterns =
      folder === 'report'
        ? [
            { regex: outside(LOWER), message },
            { regex: outside([]), message, allowTypeImports: true },
          ]
        : [{ regex: outside(allowed), message }];
    return {
      files: [`src/${folder}/${'*/'.repeat(depth - 1)}*.ts`],
      rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
    };
  });
});

export default defineConfig(
  { ignores: ['dist/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{src,scripts,bench}/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: ['test/**/*.ts', '*.ts'], extends: [typescript.configs.recommended] },
  layers,
);
