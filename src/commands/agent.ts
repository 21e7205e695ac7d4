import type { CommandSpec } from '../config/commands.js';
import { UserError } from '../errors.js';
import { digestOf } from '../models/digest.js';
import { RequestFailure } from '../models/failure.js';
import type { Agent } from '../models/model.js';
import { CommandFailure, environmentOf, type Host, isSecret, runOn } from '../repo/host.js';
import type { Snapshot } from '../repo/snapshot.js';
import { contentDigest } from '../repo/unpack.js';

/** The user's own agent, on one arm's files. A failed run is not retried, since only the agent knows what it has spent. */
export async function agentOn(files: Snapshot, spec: CommandSpec, host: Host): Promise<Agent> {
  const settings = environmentOf(spec, host).filter(([name]) => !isSecret(name));
  return {
    digest: digestOf([await contentDigest(files), spec.command, settings]),
    run: (input, signal) =>
      runOn(files, spec, { ...host, signal }, input).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        throw new RequestFailure(error instanceof CommandFailure ? 'rejected' : 'fatal', error.message);
      }),
  };
}
