import iconv from 'iconv-lite';
import { chardet } from 'jschardet';

const ENCODINGS = ['utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'windows-1252'];

/** Decodes a file in any of the encodings that editors, shells and Excel save. */
export function decodeAnyEncoding(bytes: Uint8Array): string {
  const { encoding } = chardet.detect(bytes, {
    includeEncodings: ENCODINGS,
    noMatchEncoding: 'utf-8',
    maxBytes: Number.MAX_SAFE_INTEGER,
  });
  return iconv.decode(bytes, encoding ?? 'utf-8');
}
