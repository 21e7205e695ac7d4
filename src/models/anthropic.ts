import Anthropic, { APIError } from '@anthropic-ai/sdk';
import { type Endpoint, failureOf } from './failure.js';
import { ATTEMPT_TIMEOUT_MS, type Message, type Model, type Reply, type Request } from './model.js';

function bodyOf({ prompt, input, tools = [] }: Request, endpoint: Endpoint): Anthropic.MessageCreateParamsNonStreaming {
  // The breakpoint goes on the last shared block. The API's automatic one would mark the case, which never repeats.
  const block = (message: Message): Anthropic.TextBlockParam => ({
    type: 'text',
    text: message.content,
    ...(message === prompt.at(-1) && { cache_control: { type: 'ephemeral' } }),
  });
  const system = prompt.filter(({ role }) => role === 'system').map(block);
  const turns = prompt.flatMap((message) =>
    message.role === 'system' ? [] : [{ role: message.role, content: [block(message)] }],
  );
  return {
    ...endpoint.params,
    model: endpoint.name,
    max_tokens: endpoint.maxTokens,
    ...(system.length > 0 && { system }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    }),
    messages: [...turns, { role: 'user', content: input }],
  };
}

function replyOf(message: Partial<Anthropic.Message>): Reply {
  const { content, stop_reason: stop, usage } = message;
  if (!Array.isArray(content)) throw new Error('the response is not a Messages API reply');
  const toolCalls = content.flatMap((block) =>
    block.type === 'tool_use' ? [{ name: block.name, input: block.input }] : [],
  );
  return {
    ...(toolCalls.length > 0 && { toolCalls }),
    text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    cutOff: stop === 'max_tokens' || stop === 'model_context_window_exceeded',
    tokens: usage && {
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
      output: usage.output_tokens,
    },
  };
}

export function anthropicModel(endpoint: Endpoint): Model {
  const client = new Anthropic({
    apiKey: endpoint.apiKey,
    authToken: null,
    baseURL: endpoint.baseUrl,
    // The SDK would retry a spend limit, and would wait out any retry-after. The dispatcher retries in its place.
    maxRetries: 0,
    timeout: ATTEMPT_TIMEOUT_MS,
  });
  return {
    send: async (request, signal) => {
      try {
        return replyOf(await client.messages.create(bodyOf(request, endpoint), { signal }));
      } catch (error) {
        throw failureOf(error, error instanceof APIError ? (error as APIError) : undefined, endpoint);
      }
    },
  };
}
