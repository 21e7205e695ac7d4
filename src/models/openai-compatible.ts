import OpenAI, { APIError } from 'openai';
import { type Endpoint, failureOf } from './failure.js';
import { ATTEMPT_TIMEOUT_MS, type Model, type Reply, type Request } from './model.js';

function bodyOf({ prompt, input }: Request, endpoint: Endpoint): OpenAI.ChatCompletionCreateParamsNonStreaming {
  // Every local server knows `max_tokens`. OpenAI's own newer models want `max_completion_tokens`, set through params.
  const limit = 'max_completion_tokens' in endpoint.params ? {} : { max_tokens: endpoint.maxTokens };
  return {
    ...endpoint.params,
    ...limit,
    model: endpoint.name,
    messages: [...prompt, { role: 'user', content: input }],
  };
}

function replyOf({ choices, usage }: Partial<OpenAI.ChatCompletion>): Reply {
  const choice = choices?.[0];
  if (!choice?.message) throw new Error('the response is not a chat completion');
  const cacheRead = usage?.prompt_tokens_details?.cached_tokens ?? 0;
  return {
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
