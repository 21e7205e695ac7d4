import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { configSchema } from '../../../src/config/schema.js';
import { readYaml } from '../../../src/config/yaml.js';
import { CONFIG } from '../../support/agent.js';
import { ROOT } from '../../support/process.js';

it('the recipe for aider is a valid config; its builder needs aider itself', () => {
  const { value } = readYaml(CONFIG, readFileSync(`${ROOT}examples/recipes/aider/${CONFIG}`, 'utf8'), configSchema);
  expect(value.compose).toMatchObject({ command: 'python .github/print_prompt.py' });
});
