import { codeOf, messageOf } from '../errors.js';
import type { ModelSettings } from './model.js';

/** `transient`: try again. `rejected`: this request will never work, though others may. `fatal`: none will. */
export type Severity = 'transient' | 'rejected' | 'fatal';

export class RequestFailure extends Error {
  override readonly name = 'RequestFailure';

  constructor(
    readonly severity: Severity,
    message: string,
    /** Set when the server is overloaded or limits the rate: how long it asks for, or 0. */
    readonly backOffMs?: number,
  ) {
    super(message);
  }
}

/** What the errors of both SDKs have in common. */
interface HttpError {
  status: number | undefined;
  headers: Headers | undefined;
  message: string;
}

export interface Endpoint extends ModelSettings {
  apiKey: string | undefined;
  /** The input or variable that the key comes from, for messages. */
  keyName: string;
}

const OUT_OF_MONEY = /spend_limit_reached|insufficient_quota|usage limit|spend limit|credit balance/i;
const TOO_LONG = /too long|context (length|size|window)/i;
const MAX_QUOTE = 300;

function rootCause(error: unknown): string {
  if (error instanceof Error && error.cause !== undefined) return rootCause(error.cause);
  return messageOf(error) || String(codeOf(error));
}

function retryAfterMs(headers: Headers | undefined): number {
  const asked = headers?.get('retry-after') ?? '';
  const wait = Number(headers?.get('retry-after-ms')) || Number(asked) * 1000 || Date.parse(asked) - Date.now();
  return wait > 0 ? wait : 0;
}

/** Says what went wrong, what to do, and whether trying again can help. The key never appears in the message. */
export function failureOf(error: unknown, http: HttpError | undefined, endpoint: Endpoint): RequestFailure {
  const { apiKey, keyName, name, baseUrl } = endpoint;
  const quote = (text: string): string =>
    (apiKey ? text.replaceAll(apiKey, '***') : text).replace(/\s+/g, ' ').slice(0, MAX_QUOTE);
  const status = http?.status;
  if (!http || status === undefined) {
    const problem = `No usable answer came from ${new URL(baseUrl).host} (${quote(rootCause(error))}).`;
    return new RequestFailure('transient', `${problem} Check base-url, and that the server is up.`);
  }
  const said = `(${quote(http.message)})`;
  if (status === 402 || (status < 500 && OUT_OF_MONEY.test(http.message))) {
    return new RequestFailure('fatal', `The account has reached a spend limit ${said}. Raise the limit or add credit.`);
  }
  if (status === 401 || status === 403) {
    return new RequestFailure('fatal', `The provider refused the key ${said}. Put a valid key in ${keyName}.`);
  }
  if (status === 404 && !/model/i.test(http.message)) {
    const fix = 'Check model and base-url: an OpenAI-compatible address ends in /v1, and an Anthropic one does not.';
    return new RequestFailure('fatal', `The provider has no such address, or no model "${name}" ${said}. ${fix}`);
  }
  if (status === 404) {
    return new RequestFailure(
      'fatal',
      `The provider does not know the model "${name}" ${said}. Check model and base-url.`,
    );
  }
  if (status === 408 || status === 409 || status === 429 || status >= 500) {
    const busy = status === 429 || status === 503 || status === 529;
    const message = `The provider kept failing ${said}. Run the check again later.`;
    return new RequestFailure('transient', message, busy ? retryAfterMs(http.headers) : undefined);
  }
  const fix = TOO_LONG.test(http.message)
    ? 'Load fewer modules, or shorten the case.'
    : 'Check model, params and max-tokens.';
  return new RequestFailure('rejected', `The provider rejected the request ${said}. ${fix}`);
}
