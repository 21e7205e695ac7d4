// Sends requests through an agent's CLI, on the user's own login.
import { explain } from '../../errors.js';
import { type Environment, StoppedError } from '../../subprocess.js';
import { RequestFailure } from '../failure.js';
import { type Connection, type Endpoint, type Request, SDK_TIMEOUT_MS } from '../model.js';
import type { AgentCli, CliError } from './agent-cli.js';
import { type AgentProject, type CliTurn, inTempFolder, pickLogin, quoteErrors, runCli } from './launch.js';
import { extractCalls, formatInput } from './transcript.js';

const USAGE_LIMIT = /hit your .*limit|usage limit|limit reached|quota|credit balance|out of (credits|usage)/i;
const NOT_LOGGED_IN = /log(ged)? ?in\b|sign in\b|authenticat|authoriz|expired|api key/i;
const NO_MODEL = /model.*(not (found|exist|supported)|does not exist)|selected model/i;

function describeError(cli: AgentCli, { message, status }: CliError, env: Environment): RequestFailure {
  const secrets = Object.values(pickLogin(cli, env));
  const masked = secrets.reduce<string>((text, secret = '') => text.replaceAll(secret, '***'), message);
  const said = `(${masked.replace(/\s+/g, ' ').slice(0, 300)})`;
  const given = Object.keys(pickLogin(cli, env))
    .map((name) => ` It was given ${name}.`)
    .join('');
  const fatal = (text: string): RequestFailure => new RequestFailure('fatal', text);
  if (USAGE_LIMIT.test(message))
    return fatal(`${cli.title} has reached its usage limit ${said}. Run the check again once that resets.`);
  if (status === 401 || NOT_LOGGED_IN.test(message))
    return fatal(
      `${cli.title} is not logged in, or its login has expired ${said}.${given} To log in, ${cli.howToLogIn}.`,
    );
  if (status === 404 || NO_MODEL.test(message))
    return fatal(`${cli.title} does not know the model ${said}. Check model.`);
  if (status !== undefined && status < 500 && status !== 408 && status !== 429)
    return new RequestFailure('rejected', `${cli.title} rejected the request ${said}.`);
  return new RequestFailure('transient', `${cli.title} kept failing ${said}. Run the check again later.`, {
    backOffMs: status === 429 || status === 529 ? 0 : undefined,
    unanswered: status === undefined,
  });
}

/** With a project, the CLI composes the start of the prompt itself. Without one, the system messages replace its own. */
function splitRequest(
  { prompt, turns, tools = [] }: Request,
  project?: AgentProject,
): Pick<CliTurn, 'prompt' | 'input'> {
  const system = prompt.filter(({ role }) => role === 'system').map(({ content }) => content);
  const opening = prompt.filter(({ role, loadedByAgent }) => (project ? !loadedByAgent : role !== 'system'));
  return { prompt: project ?? (system.join('\n\n') || 'Answer the user.'), input: formatInput(opening, turns, tools) };
}

export function connectCli(
  cli: AgentCli,
  endpoint: Endpoint,
  userEnv: Environment,
  project?: AgentProject,
): Connection {
  const launch = { userEnv, model: endpoint.name, baseUrl: endpoint.baseUrl, timeoutMs: SDK_TIMEOUT_MS };
  return {
    send: (request, signal) =>
      inTempFolder(async (folder) => {
        const turn = { ...launch, ...splitRequest(request, project), signal };
        const output = await runCli(cli, turn, folder).catch((error: unknown) => {
          throw new RequestFailure(error instanceof StoppedError ? 'rejected' : 'fatal', explain(error));
        });
        const result = await cli.parseOutput(output);
        if (result && 'text' in result) return extractCalls(result, request.tools ?? []);
        throw describeError(cli, result ?? { message: quoteErrors(output.stderr) }, userEnv);
      }),
  };
}
