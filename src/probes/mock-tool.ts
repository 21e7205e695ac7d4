import type { Tool } from '../models/model.js';

/** A tool whose arguments are all required strings. Calling it does nothing. */
export function mockTool(name: string, description: string, ...keys: string[]): Tool {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: 'string' }]));
  return { name, description, parameters: { type: 'object', properties, required: keys } };
}
