// The files of an eval: paths to attach, or text that is written in the eval itself.
import { isRecord } from '../case-input.js';
import { type EvalReading, Fields, isText } from './skill-evals-fields.js';

const FILES_KEYS = ['files', 'input_files', 'context_files', 'attachments'];
const NAME_KEYS = ['path', 'name', 'filename', 'file'];

export interface EvalFiles {
  paths: string[];
  /** Ready to add to the first message. */
  inline: string;
}

const isString = (value: unknown): value is string => typeof value === 'string';

/** A mapping is one file, or several as `name: content`. */
function listFiles(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (!isRecord(value) || new Fields(value).find(NAME_KEYS, isText)) return [value];
  return Object.entries(value).map(([path, content]) => (isString(content) ? { path, content } : undefined));
}

export function takeFiles(fields: Fields, reading: EvalReading): EvalFiles {
  const setup = fields.find(['setup'], isRecord);
  if (setup && 'files' in setup.value) fields.flatten(setup);
  const files: EvalFiles = { paths: [], inline: '' };
  for (const field of fields.rest.filter(({ key }) => FILES_KEYS.includes(key))) {
    fields.markRead(field);
    for (const item of listFiles(field.value)) {
      const file = new Fields(isRecord(item) ? item : { path: item });
      const name = file.take(['source', 'src', ...NAME_KEYS], isText)?.value;
      const content = file.take(['content', 'contents', 'text', 'body'], isString)?.value;
      const isEncoded = file.rest.some(({ key, value }) => key === 'encoding' && value === 'base64');
      if (name === undefined || isEncoded) reading.skip('a file that is given as neither a path nor text');
      else if (content === undefined) files.paths.push(name);
      else
        files.inline += `\n\n<file name=${JSON.stringify(name)}>\n${content.replace(/\r\n?/g, '\n').trimEnd()}\n</file>`;
      for (const unused of file.rest) reading.skipField(`${field.name}.${unused.name}`);
    }
  }
  return files;
}
