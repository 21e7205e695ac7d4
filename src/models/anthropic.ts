import Anthropic, { APIError } from '@anthropic-ai/sdk';
import { type Endpoint, failureOf, type RequestFailure } from './failure.js';
import { callId, type Message, type Model, type RawReply, type Request, SDK_TIMEOUT_MS, type Turn } from './model.js';

type Block = Anthropic.ContentBlockParam;

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;

function blocksOf(turn: Turn, index: number, turns: readonly Turn[]): Block[] {
  if (turn.role !== 'tool' && turn.role !== 'assistant') return [{ type: 'text', text: turn.content }];
  if (turn.role === 'tool') {
    const before = turns[index - 1];
    const ids = (before ? blocksOf(before, index - 1, turns) : []).flatMap((block) =>
      block.type === 'tool_use' ? block.id : [],
    );
    return turn.results.map((content, call) => ({ type: 'tool_result', tool_use_id: ids[call] ?? '', content }));
  }
  // Thinking blocks have to come back with the tool calls that they led to.
  if (turn.toolCalls?.length && Array.isArray(turn.native)) {
    return (turn.native as Block[]).filter((block) => block.type !== 'text' || block.text.trim() !== '');
  }
  const calls = (turn.toolCalls ?? []).map((call, at): Block => ({ type: 'tool_use', id: callId(index, at), ...call }));
  // The API refuses empty text.
  const text = turn.content.trim() === '' && calls.length === 0 ? '(no reply)' : turn.content;
  return text.trim() === '' ? calls : [{ type: 'text', text }, ...calls];
}

export function bodyOf(request: Request, endpoint: Endpoint): Anthropic.MessageCreateParamsNonStreaming {
  const { prompt, tools = [], schema } = request;
  const turns = request.turns.filter(({ role }) => role !== 'system');
  // The breakpoint goes on the last shared block. The API's automatic one would mark the case, which never repeats.
  const block = (message: Message): Anthropic.TextBlockParam => ({
    type: 'text',
    text: message.content,
    ...(message === prompt.at(-1) && BREAKPOINT),
  });
  const system = [...prompt, ...request.turns].flatMap((each) => (each.role === 'system' ? block(each) : []));
  const opening = prompt.flatMap((message) =>
    message.role === 'system' ? [] : [{ role: message.role, content: [block(message)] }],
  );
  const conversation = turns.map((turn, index): Anthropic.MessageParam => {
    const content = blocksOf(turn, index, turns);
    // A conversation that has grown once is likely to grow again, and its next request then reads all of this one.
    if (index > 0 && index === turns.length - 1) Object.assign(content.at(-1) ?? {}, BREAKPOINT);
    return { role: turn.role === 'assistant' ? 'assistant' : 'user', content };
  });
  return {
    ...endpoint.params,
    model: endpoint.name,
    max_tokens: endpoint.maxTokens,
    ...(system.length > 0 && { system }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    }),
    ...(schema && {
      output_config: { ...(endpoint.params.output_config as object), format: { type: 'json_schema', schema } },
    }),
    messages: [...opening, ...conversation],
  };
}

export function replyOf(message: Partial<Anthropic.Message> & { error?: unknown }): RawReply {
  const { content = [], stop_reason: stopReason, usage, error } = message;
  if (!Array.isArray(message.content) && !error) throw new Error('the response is not a Messages API reply');
  return {
    text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    toolCalls: content.flatMap((block) => (block.type === 'tool_use' ? { name: block.name, input: block.input } : [])),
    native: content,
    stopReason: stopReason ?? undefined,
    error,
    tokens: usage && {
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
      output: usage.output_tokens,
    },
  };
}

export function clientOf(endpoint: Endpoint, fetch: typeof globalThis.fetch): Anthropic {
  return new Anthropic({
    fetch,
    apiKey: endpoint.apiKey,
    authToken: null,
    baseURL: endpoint.baseUrl,
    // The SDK would retry a spend limit, and would wait out any retry-after. The dispatcher retries in its place.
    maxRetries: 0,
    timeout: SDK_TIMEOUT_MS,
  });
}

export function asFailure(error: unknown, endpoint: Endpoint): RequestFailure {
  return failureOf(error, error instanceof APIError ? (error as APIError) : undefined, endpoint);
}

export function anthropicModel(endpoint: Endpoint, fetch: typeof globalThis.fetch): Model {
  const client = clientOf(endpoint, fetch);
  return {
    send: async (request, signal) => {
      try {
        return replyOf(await client.messages.create(bodyOf(request, endpoint), { signal }));
      } catch (error) {
        throw asFailure(error, endpoint);
      }
    },
  };
}
