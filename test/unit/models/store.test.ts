import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FolderStore } from '../../../src/models/store/folder.js';
import { tempFolder } from '../../support/cleanup.js';
import { ROOT } from '../../support/process.js';

const DAY = 24 * 3600_000;
const fileIn = (cacheDir) => join(cacheDir, 'trials-v1', readdirSync(join(cacheDir, 'trials-v1'))[0]);

it('entries expire after 30 days, and their files go', () => {
  const folder = tempFolder();
  const shelfOn = (day) => new FolderStore(folder, () => Date.now() + day * DAY, expect.fail).open('experiment');
  shelfOn(0).add({ key: 'a', replies: [{ lost: 'Failed' }] });
  const file = fileIn(folder);
  expect(shelfOn(29).get('a')).toBeDefined();
  expect([shelfOn(31).get('a'), existsSync(file)]).toEqual([undefined, false]);
});

it('a store of version 1 opens whole', () => {
  const folder = tempFolder();
  cpSync(`${ROOT}test/data/store`, folder, { recursive: true });
  const shelf = new FolderStore(folder, () => Date.parse('2026-12-26'), expect.fail).open('experiment');
  const lines = readFileSync(fileIn(folder), 'utf8').trim().split('\n').slice(1);
  expect(['a', 'b', 'c', '0'].map((key) => shelf.get(key))).toEqual(lines.map((line) => JSON.parse(line)));
});

it('a shared store keeps what each process adds, and the first entry for a key stands for all', () => {
  const folder = tempFolder();
  const open = () => new FolderStore(folder, Date.now, expect.fail).open('experiment');
  const entry = (key, text) => ({ key, replies: [{ text, cutOff: false }] });
  const [one, other] = [open(), open()];
  expect([one.get('a'), other.get('a')]).toEqual([undefined, undefined]);
  one.add(entry('a', 'first'));
  other.add(entry('b', 'only'));

  expect(other.add(entry('a', 'second'))).toMatchObject(entry('a', 'first'));
  for (const reader of [one, open()])
    expect(['a', 'b'].map(reader.get)).toMatchObject([entry('a', 'first'), entry('b', 'only')]);
});
