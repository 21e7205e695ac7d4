import * as z from 'zod';
import { parseYaml } from '../config/yaml.js';
import { UserError } from '../errors.js';
import type { Snapshot } from '../repo/snapshot.js';

const workflow = z.object({
  on: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.unknown()).transform(Object.keys)]),
  jobs: z.record(
    z.string(),
    z.object({ uses: z.string().optional(), steps: z.array(z.object({ uses: z.string().optional() })).default([]) }),
  ),
});

/**
 * Whether a workflow would answer `/bleedcheck` comments.
 * @param files of the default branch, which is where GitHub looks for one
 * @param ownName the repository that this action was taken from, which may have been renamed
 */
export async function servesCommands({ files }: Snapshot, ownName = ''): Promise<boolean> {
  const isOurs = ({ uses = '' }): boolean => /bleedcheck/i.test(uses) || uses.startsWith(`${ownName}@`);
  const answers = [...files]
    .filter(([path]) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path))
    .map(async ([path, blob]) => {
      try {
        const { data } = workflow.safeParse(parseYaml(path, await blob.text()).value, { jitless: true });
        return (
          data &&
          [data.on].flat().includes('issue_comment') &&
          Object.values(data.jobs).some((job) => [job, ...job.steps].some(isOurs))
        );
      } catch (error) {
        if (error instanceof UserError) return false;
        throw error;
      }
    });
  return (await Promise.all(answers)).includes(true);
}
