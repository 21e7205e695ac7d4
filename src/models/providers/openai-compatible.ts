import type OpenAI from 'openai';
import { unexpectedResponse } from '../failure.js';
import { fetchWaiting } from '../fetch.js';
import {
  callId,
  type Endpoint,
  type Message,
  type RawReply,
  type Request,
  SDK_TIMEOUT_MS,
  type Tokens,
  type ToolCall,
  type Turn,
} from '../model.js';
import type { ApiProvider } from './provider.js';

type Chat = OpenAI.ChatCompletionMessageParam;

function toChatMessages(turn: Turn, index: number): Chat[] {
  if (turn.role === 'tool') {
    return turn.results.map((content, call) => ({ role: 'tool', tool_call_id: callId(index - 1, call), content }));
  }
  if (turn.role !== 'assistant' || !turn.toolCalls?.length) return [{ role: turn.role, content: turn.content }];
  const calls = turn.toolCalls.map(({ name, input }, call) => ({
    type: 'function' as const,
    id: callId(index, call),
    function: { name, arguments: JSON.stringify(typeof input === 'string' ? { input } : input) },
  }));
  return [{ role: 'assistant', content: turn.content, tool_calls: calls }];
}

/** Many chat templates insist that the roles take turns. */
function mergeSameRoles(messages: readonly Chat[]): Chat[] {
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

function parseToolCall({ name, arguments: text }: { name: string; arguments: string }): ToolCall {
  try {
    return { name, input: JSON.parse(text) };
  } catch {
    return { name, input: text };
  }
}

function buildRequestBody(
  { prompt: given, turns, tools = [], schema }: Request,
  endpoint: Endpoint,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  // Every local server knows `max_tokens`. OpenAI's own newer models want `max_completion_tokens`, set through params.
  const limit = 'max_completion_tokens' in endpoint.params ? {} : { max_tokens: endpoint.maxTokens };
  // Later system messages join the first, since many chat templates take one only at the start.
  const isLate = ({ role, afterCase }: Message): boolean => role === 'system' && afterCase === true;
  const prompt = given.filter((message) => !isLate(message)).map(({ role, content }) => ({ role, content }));
  const late = given.filter(isLate).map(({ role, content }) => ({ role, content }));
  const messages = turns.flatMap(toChatMessages);
  const ownSystem = messages.filter(({ role }) => role === 'system');
  const conversation = messages.slice(ownSystem.length);
  const start = [...prompt, undefined].findIndex((message) => message?.role !== 'system');
  return {
    ...endpoint.params,
    ...limit,
    model: endpoint.name,
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', function: tool })) }),
    ...(schema && { response_format: { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } } }),
    messages: mergeSameRoles([
      ...prompt.slice(0, start),
      ...late,
      ...ownSystem,
      ...prompt.slice(start),
      ...conversation,
    ]),
  };
}

/** A chat completion, as servers other than OpenAI's also send it. */
interface Completion {
  choices?: {
    finish_reason?: string | null;
    message?: Partial<Omit<OpenAI.ChatCompletionMessage, 'content'>> & {
      content?: string | { type: string; text?: string }[] | null;
    };
    error?: unknown;
  }[];
  usage?: OpenAI.CompletionUsage | null;
  error?: unknown;
}

function countTokens(usage: OpenAI.CompletionUsage): Tokens {
  const { prompt_tokens: prompt, completion_tokens: completion, prompt_tokens_details: details } = usage;
  const [cacheRead, cacheWrite] = [details?.cached_tokens ?? 0, details?.cache_write_tokens ?? 0];
  // Gemini bills thinking as output, and counts it only in the total.
  const output = Math.max(completion, usage.total_tokens - prompt || 0);
  // Some servers leave the cached tokens out of the prompt's count.
  const cached = cacheRead + cacheWrite;
  return { input: prompt >= cached ? prompt - cached : prompt, cacheRead, cacheWrite, output };
}

function parseCompletion(completion: Completion): RawReply {
  const { choices, usage, error } = completion;
  const [choice] = choices ?? [];
  if (!choice?.message && !choice?.error && !error) throw unexpectedResponse('a chat completion', completion);
  const { content, refusal, tool_calls: calls } = choice?.message ?? {};
  const parts = Array.isArray(content) ? content : [{ type: 'text', text: content ?? refusal }];
  return {
    text: parts.map(({ type, text }) => (type === 'text' ? text : '')).join(''),
    toolCalls: (calls ?? []).flatMap((call) => ('function' in call ? parseToolCall(call.function) : [])),
    stopReason: refusal ? 'refusal' : (choice?.finish_reason ?? undefined),
    error: error ?? choice?.error,
    tokens: usage ? countTokens(usage) : undefined,
  };
}

export const openAiCompatible: ApiProvider = {
  serves: 'Ollama, llama.cpp and vLLM',
  keyVariable: 'OPENAI_API_KEY',
  urlVariable: 'OPENAI_BASE_URL',
  cacheWriteFactor: 1,
  connect: async (endpoint, timeoutMs) => {
    const { default: Sdk } = await import('openai');
    const { completions } = new Sdk({
      // The SDK insists on a key, and local servers need none.
      apiKey: endpoint.apiKey ?? 'none',
      adminAPIKey: null,
      baseURL: endpoint.baseUrl,
      fetch: await fetchWaiting(timeoutMs),
      maxRetries: 0,
      timeout: SDK_TIMEOUT_MS,
    }).chat;
    return {
      send: async (request, signal) =>
        parseCompletion(await completions.create(buildRequestBody(request, endpoint), { signal })),
    };
  },
};
