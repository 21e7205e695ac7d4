import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tempFolder } from '../support/cleanup.js';
import { ROOT, runNode } from '../support/process.js';
import { BARE_ENV, Repository } from '../support/repository.js';

it('the packed files alone run the demo, import, and carry their types', async () => {
  const cwd = tempFolder();
  const installed = join(cwd, 'node_modules/bleedcheck');
  mkdirSync(installed, { recursive: true });
  const options = { cwd, env: { ...BARE_ENV, HOME: cwd }, encoding: 'utf8', stdio: 'pipe' };
  const tarball = execFileSync('npm', ['pack', '--offline', '--no-update-notifier', '--silent', ROOT], options).trim();
  execFileSync('tar', ['-xzf', tarball, '-C', installed, '--strip-components=1'], options);

  const { bin } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  expect(execFileSync(join(installed, bin.bleedcheck), ['demo'], options)).toContain('❌ Leak.');
  const program = `import { demo } from 'bleedcheck';
    const report = await demo();
    // @ts-expect-error: a verdict is no number
    const verdict: number = report.verdict;
    console.log(verdict);`;
  writeFileSync(join(cwd, 'use.mts'), program);
  const compiled = await runNode(
    [`${ROOT}node_modules/typescript/bin/tsc`, '--strict', '--module', 'nodenext', '--target', 'es2022', 'use.mts'],
    { cwd },
  );
  expect([compiled.stdout, (await runNode(['use.mjs'], { cwd })).stdout]).toEqual(['', 'leak\n']);
});

describe('a release', () => {
  it('moves the major tag forward, and never back or to another version', () => {
    const [origin, clone] = [new Repository({ a: 'a' }), new Repository()];
    clone.git('remote', 'add', 'origin', origin.folder);
    const release = (version, tag = `v${version}`) => {
      const commit = clone.commit({ 'package.json': JSON.stringify({ version }) });
      clone.git('tag', tag);
      execFileSync(`${ROOT}scripts/move-major-tag.sh`, [tag], { cwd: clone.folder, env: BARE_ENV, stdio: 'pipe' });
      return commit === origin.git('rev-parse', 'v1');
    };
    expect(['1.0.0', '1.10.0', '1.9.1'].map((version) => release(version))).toEqual([true, true, false]);
    expect(() => release('1.10.0', 'v1.11.0')).toThrow('does not match');
  });
});
