import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { chardet } from 'jschardet';

const ENCODINGS = ['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'windows-1252'];

/** Decodes a file in any of the encodings that editors, shells and Excel save. */
export function decodeAnyEncoding(bytes: Uint8Array): string {
  const { encoding } = chardet.detect(bytes, {
    includeEncodings: ENCODINGS,
    noMatchEncoding: 'utf-8',
    maxBytes: Number.MAX_SAFE_INTEGER,
  });
  // The detector writes `utf-16-le` for the standard's `utf-16le`.
  return legacyHookDecode(bytes, encoding?.replace('16-', '16') ?? 'utf-8');
}
