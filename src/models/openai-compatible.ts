import OpenAI, { APIError } from 'openai';
import { type Endpoint, failureOf } from './failure.js';
import { ATTEMPT_TIMEOUT_MS, type Message, type Model, type Reply, type Request, type ToolCall } from './model.js';

/** Many chat templates insist that the roles take turns. */
function alternating(messages: readonly Message[]): Message[] {
  const turns: Message[] = [];
  for (const { role, content } of messages) {
    const last = turns.at(-1);
    if (last?.role === role) last.content += `\n\n${content}`;
    else turns.push({ role, content });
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
  { prompt, input, tools = [] }: Request,
  endpoint: Endpoint,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  // Every local server knows `max_tokens`. OpenAI's own newer models want `max_completion_tokens`, set through params.
  const limit = 'max_completion_tokens' in endpoint.params ? {} : { max_tokens: endpoint.maxTokens };
  return {
    ...endpoint.params,
    ...limit,
    model: endpoint.name,
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', function: tool })) }),
    messages: alternating([...prompt, { role: 'user', content: input }]),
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
    timeout: ATTEMPT_TIMEOUT_MS,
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
