import * as z from 'zod';
import { PRESET_NAMES } from './choices.js';
import { commandSchema } from './commands.js';
import { mapping } from './issues.js';
import { folder, path, paths } from './values.js';

/** The values of `compose` whose prompt lists the skills. */
export const composeName = z.enum(['auto', 'concat', ...PRESET_NAMES]);

export const templateFields = {
  template: path.describe('The Jinja2 file. What it renders is the system message.'),
  vars: z.record(z.string(), z.json()).default({}).describe('Its variables.'),
  root: folder.optional().describe("The folder that includes start from. The default is the template's own."),
  'trim-blocks': z.boolean().default(false).describe('As in Jinja2.'),
  'lstrip-blocks': z.boolean().default(false).describe('As in Jinja2.'),
};

const template = mapping(templateFields);

export const composeSchema = z.union(
  [composeName, mapping({ files: paths.describe('The files to join, in order.') }), template, commandSchema],
  `must be one of ${composeName.options.join(', ')}, or have one of the keys files, template and command.`,
);

export type ComposeSpec = z.output<typeof composeSchema>;
export type TemplateSpec = z.output<typeof template>;
