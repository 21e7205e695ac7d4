import { type Context, createContext, Script } from 'node:vm';
import { UserError } from '../errors.js';

const TIMEOUT_MS = 2000;
const matching = new Script('reply.match(regex)');
let context: Context | undefined;
/** Each further reply would hold up the whole run for as long again. */
const timedOut = new WeakSet<RegExp>();

/**
 * A script's timeout is the one way to interrupt a regex that backtracks without end.
 * @returns the first match with its groups, or for a global regex every match
 */
export function matchInTime(regex: RegExp, reply: string, where: string): RegExpMatchArray | null {
  context = Object.assign(context ?? createContext(), { regex, reply });
  try {
    if (!timedOut.has(regex)) return matching.runInContext(context, { timeout: TIMEOUT_MS }) as RegExpMatchArray | null;
  } catch {
    timedOut.add(regex);
  }
  throw new UserError(
    `${where}: This regex ran for over ${TIMEOUT_MS / 1000} s on one reply. Remove nested repeats such as (a+)+.`,
  );
}
