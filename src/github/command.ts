// `/bleedcheck` comments, and who may write them.
import { type Repository, httpStatus } from './client.js';

export interface ParsedCommand {
  /** `accept` or `run`, or a slip. */
  name: string;
  /** All that follows it. */
  argument: string;
}

/** Only a comment that starts with the command is one, so quoting a command gives none. */
export function commandIn(body: string): ParsedCommand | undefined {
  const [whole, name = '', argument = ''] = /^\/bleedcheck(?:\s+(\S+)(.*))?$/is.exec(body.trim()) ?? [];
  return whole === undefined ? undefined : { name: name.toLowerCase(), argument: argument.trim() };
}

/** A comment's own `author_association` cannot tell: a member of the organisation may have only read access. */
export async function canWrite({ api, owner, repo }: Repository, username: string): Promise<boolean> {
  try {
    const { data } = await api.repos.getCollaboratorPermissionLevel({ owner, repo, username });
    // GitHub gives the maintain role as `write`, and the triage role as `read`.
    return data.permission === 'admin' || data.permission === 'write';
  } catch (error) {
    if (httpStatus(error) === 404) return false;
    throw error;
  }
}
