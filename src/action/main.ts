import { tmpdir } from 'node:os';
import { blankReport } from '../commands/check.js';
import { messageOf, UserError } from '../errors.js';
import { interruption, tuneProcess } from '../process.js';
import { deliver } from './deliver.js';
import { info } from './log.js';
import { run } from './run.js';

const temp = process.env.RUNNER_TEMP ?? tmpdir();
tuneProcess();

try {
  await run(process.env, temp, interruption());
} catch (error) {
  const expected = error instanceof UserError;
  if (!expected && error instanceof Error) info(error.stack ?? '');
  const reason = expected ? error.message : `bleedcheck met a bug of its own (${messageOf(error)}). Please report it.`;
  await deliver({ ...blankReport({ verdict: 'unmeasured', reason }), blocked: true }, temp);
}
