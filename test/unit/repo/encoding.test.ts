import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeAnyEncoding } from '../../../src/repo/encoding.js';

it('UTF-8, and UTF-16 with its byte order mark, are never taken for another encoding', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (cell) => {
      const text = `input\n${cell}`;
      const saved = [Buffer.from(text), Buffer.from(`\uFEFF${text}`), Buffer.from(`\uFEFF${text}`, 'utf16le')];
      expect(saved.map(decodeAnyEncoding)).toEqual([text, text, text]);
    }),
  );
  expect(decodeAnyEncoding(Buffer.from(`${'a'.repeat(300_000)}é.`)).slice(-2)).toBe('é.');
});
