import { isAgent } from './agents/registry.js';
import { type ModelChoice, modelName } from './choice.js';
import type { Tokens } from './model.js';
import { API_PROVIDERS } from './providers/registry.js';

/** US dollars for a million tokens of each kind. */
export type Price = Tokens & {
  /** Every price is this many times higher for a request with more input tokens than this. */
  longPrompt?: { over: number; factor: number };
};

function claude(input: number, output: number, cacheRead: number): Price {
  return { input, output, cacheRead, cacheWrite: input * 1.25 };
}

/** Anthropic's list prices in December 2026. The `price` key of the config overrides them. */
const PRICES: Readonly<Record<string, Price>> = {
  'claude-fable-5-1': claude(10, 50, 0.25),
  'claude-fable-5': claude(10, 50, 1),
  'claude-mythos-5-1': claude(10, 50, 0.25),
  'claude-mythos-5': claude(10, 50, 1),
  'claude-sonnet-5-6': claude(2, 10, 0.1),
  'claude-sonnet-5-5': claude(2, 10, 0.1),
  'claude-sonnet-5': claude(2, 10, 0.2),
  'claude-sonnet-4-6': claude(3, 15, 0.3),
  'claude-sonnet-4-5': claude(3, 15, 0.3),
  'claude-opus-5-6': claude(4, 20, 0.2),
  'claude-opus-5-5': claude(4, 20, 0.2),
  'claude-opus-5': claude(5, 25, 0.5),
  'claude-opus-4-8': claude(5, 25, 0.5),
  'claude-opus-4-7': claude(5, 25, 0.5),
  'claude-opus-4-6': claude(5, 25, 0.5),
  'claude-opus-4-5': claude(5, 25, 0.5),
  'claude-haiku-5-5': { ...claude(0.1, 0.5, 0.01), longPrompt: { over: 100_000, factor: 5 } },
  'claude-haiku-4-5': claude(1, 5, 0.1),
};

/** An unknown price is undefined, never zero. A login has no price for a call. */
export function findPrice(choice: ModelChoice): Price | undefined {
  const { price, provider } = choice;
  if (isAgent(provider)) return undefined;
  if (price) {
    const { input, output } = price;
    const factor = provider === 'command' ? 1 : API_PROVIDERS[provider].cacheWriteFactor;
    return {
      input,
      output,
      cacheWrite: price['cache-write'] ?? input * factor,
      cacheRead: price['cache-read'] ?? input,
    };
  }
  const undated = modelName(choice)?.replace(/-\d{8}$/, '') ?? '';
  return Object.hasOwn(PRICES, undated) ? PRICES[undated] : undefined;
}

export function batchPrice(price: Price): Price {
  return {
    ...price,
    input: price.input / 2,
    output: price.output / 2,
    cacheRead: price.cacheRead / 2,
    cacheWrite: price.cacheWrite / 2,
  };
}

export function totalInput({ input, cacheRead, cacheWrite }: Tokens): number {
  return input + cacheRead + cacheWrite;
}

export function computeCost(tokens: Tokens, price: Price): number {
  const factor = price.longPrompt && totalInput(tokens) > price.longPrompt.over ? price.longPrompt.factor : 1;
  const input = tokens.input * price.input + tokens.cacheRead * price.cacheRead + tokens.cacheWrite * price.cacheWrite;
  return (factor * (input + tokens.output * price.output)) / 1e6;
}
