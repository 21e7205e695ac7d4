import * as z from 'zod';
import { mapping } from './issues.js';
import { folder, text } from './values.js';

const word = z.union([z.string(), z.number(), z.boolean()], 'must be text.').transform(String);

/** A program of the repository's own: its prompt builder, or its agent. */
export const commandSchema = mapping({
  command: z.union([text, z.array(word).min(1)], 'must be a command line, or a list of a program and its arguments.'),
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable. Its value comes from the environment.'))
    .default([]),
  share: z.array(folder).default([]),
  'timeout-seconds': z.number().positive().max(3600).default(120),
});

export type CommandSpec = z.output<typeof commandSchema>;
