import * as z from 'zod';
import { PRESET_NAMES } from './choices.js';
import { commandSchema } from './commands.js';
import { mapping } from './issues.js';
import { folder, path, paths } from './values.js';

/** The ways of composing that list the skills. */
export const composeName = z.enum(['auto', 'concat', ...PRESET_NAMES]);

const template = mapping({
  template: path,
  vars: z.record(z.string(), z.json()).default({}),
  root: folder.optional(),
  'trim-blocks': z.boolean().default(false),
  'lstrip-blocks': z.boolean().default(false),
});

export const composeSchema = z.union(
  [composeName, mapping({ files: paths }), template, commandSchema],
  `must be one of ${composeName.options.join(', ')}, or have one of the keys files, template and command.`,
);

export type ComposeSpec = z.output<typeof composeSchema>;
export type TemplateSpec = z.output<typeof template>;
