import * as z from 'zod';
import { mapping } from './issues.js';
import { folder, text, word } from './values.js';

export const commandFields = {
  command: z
    .union([text, z.array(word).min(1)], 'must be a command line, or a list of a program and its arguments.')
    .describe('A line for the shell, or a list of a program and its arguments.'),
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable. Its value comes from the environment.'))
    .default([])
    .describe('The names of the variables that it gets, besides `PATH`.'),
  share: z
    .array(folder)
    .default([])
    .describe('Folders that git ignores, such as `node_modules`, to link in from the checkout.'),
  'timeout-seconds': z.number().positive().max(3600).default(120).describe('The time limit of each run.'),
};

/** A program of the repository's own: its prompt builder, or its agent. */
export const commandSchema = mapping(commandFields);

export type CommandSpec = z.output<typeof commandSchema>;
