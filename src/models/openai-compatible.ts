import OpenAI, { APIError } from 'openai';
import { type Endpoint, failureOf } from './failure.js';
import { callId, type Model, type Reply, type Request, SDK_TIMEOUT_MS, type ToolCall, type Turn } from './model.js';

type Chat = OpenAI.ChatCompletionMessageParam;

function chatOf(turn: Turn, index: number): Chat[] {
  if (turn.role === 'tool') {
    return turn.results.map((content, call) => ({ role: 'tool', tool_call_id: callId(index - 1, call), content }));
  }
  if (turn.role === 'user' || !turn.toolCalls?.length) return [{ role: turn.role, content: turn.content }];
  const calls = turn.toolCalls.map(({ name, input }, call) => ({
    type: 'function' as const,
    id: callId(index, call),
    function: { name, arguments: JSON.stringify(typeof input === 'string' ? { input } : input) },
  }));
  return [{ role: 'assistant', content: turn.content, tool_calls: calls }];
}

/** Many chat templates insist that the roles take turns. */
function alternating(messages: readonly Chat[]): Chat[] {
  const turns: Chat[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    const joins = last?.role === message.role && message.role !== 'tool' && !('tool_calls' in message);
    if (joins && typeof last.content === 'string' && typeof message.content === 'string') {
      last.content += `\n\n${message.content}`;
    } else {
      turns.push({ ...message });
    }
  }
  return turns;
}

function toolCallOf({ name, arguments: text }: { name: string; arguments: string }): ToolCall {
  try {
    return { name, input: JSON.parse(text) };
  } catch {
    return { name, input: text };
  }
}

function bodyOf(
  { prompt, turns, tools = [], schema }: Request,
  endpoint: Endpoint,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  // Every local server knows `max_tokens`. OpenAI's own newer models want `max_completion_tokens`, set through params.
  const limit = 'max_completion_tokens' in endpoint.params ? {} : { max_tokens: endpoint.maxTokens };
  return {
    ...endpoint.params,
    ...limit,
    model: endpoint.name,
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', function: tool })) }),
    ...(schema && { response_format: { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } } }),
    messages: alternating([...prompt, ...turns.flatMap(chatOf)]),
  };
}

function replyOf({ choices, usage }: Partial<OpenAI.ChatCompletion>): Reply {
  const choice = choices?.[0];
  if (!choice?.message) throw new Error('the response is not a chat completion');
  const cacheRead = usage?.prompt_tokens_details?.cached_tokens ?? 0;
  const toolCalls = (choice.message.tool_calls ?? []).flatMap((call) =>
    'function' in call ? toolCallOf(call.function) : [],
  );
  return {
    ...(toolCalls.length > 0 && { toolCalls }),
    text: choice.message.content ?? choice.message.refusal ?? '',
    ...((choice.message.refusal || choice.finish_reason === 'content_filter') && { refused: true }),
    cutOff: choice.finish_reason === 'length',
    tokens: usage
      ? { input: usage.prompt_tokens - cacheRead, cacheRead, cacheWrite: 0, output: usage.completion_tokens }
      : undefined,
  };
}

/** Ollama, llama.cpp, vLLM and any other server of the chat completions API. */
export function openAiCompatibleModel(endpoint: Endpoint): Model {
  const client = new OpenAI({
    // The SDK insists on a key, and local servers need none.
    apiKey: endpoint.apiKey ?? 'none',
    adminAPIKey: null,
    baseURL: endpoint.baseUrl,
    maxRetries: 0,
    timeout: SDK_TIMEOUT_MS,
  });
  return {
    send: async (request, signal) => {
      try {
        return replyOf(await client.chat.completions.create(bodyOf(request, endpoint), { signal }));
      } catch (error) {
        throw failureOf(error, error instanceof APIError ? (error as APIError) : undefined, endpoint);
      }
    },
  };
}
