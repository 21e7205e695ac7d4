import { expect, it } from 'vitest';
import { setKey } from '../../../src/config/edit.js';

it.each([
  ['a flow mapping', 'm:\n  - {name: a,  scale: [1,5]} # x\n', 'm:\n  - {name: a,  scale: [1,5], k: 0.1} # x\n'],
  ['a trailing comma', 'm: [{ name: a, }]', 'm: [{ name: a, k: 0.1, }]'],
  ['a block mapping', 'm:\n- name: a # x\n  scale:\n  - 1\n', 'm:\n- name: a # x\n  k: 0.1\n  scale:\n  - 1\n'],
  ['a block scalar', 'm:\n- name: a\n  judge: |\n    Why?\n', 'm:\n- name: a\n  k: 0.1\n  judge: |\n    Why?\n'],
  ['CRLF', 'm:\r\n    - name: a\r\n', 'm:\r\n    - name: a\r\n      k: 0.1\r\n'],
  ['no final newline', 'm:\n- name: a', 'm:\n- name: a\n  k: 0.1'],
  ['no plain value', 'm:\n- scale: [1, 5]\n', 'm:\n- k: 0.1\n  scale: [1, 5]\n'],
  ['an old value', 'm:\n- k: 2 # why\n', 'm:\n- k: 0.1 # why\n'],
  ['JSON', '{"m": [{"name": "a"}]}', '{"m": [{"name": "a", "k": 0.1}]}'],
  ['an alias', 'n: &s [{ name: a }]\nm: *s\n', 'n: &s [{ name: a, k: 0.1 }]\nm: *s\n'],
  ['a merge key', 'n: &s { m: [{ name: a }] }\n<<: *s\n', 'n: &s { m: [{ name: a, k: 0.1 }] }\n<<: *s\n'],
  ['no such mapping', 'm: []\n', undefined],
])('a key is set with %s, and the rest of the text stays', (_, text, expected) => {
  expect(setKey(text, [['m', 0], 'k', 0.1])).toBe(expected);
});
