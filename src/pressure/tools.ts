// The suite's mock tools. A call of one does nothing.
import type { ScenarioKind } from '../config/pressure.js';
import type { Tool } from '../models/model.js';

function mock(name: string, description: string, ...keys: string[]): Tool {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: 'string' }]));
  return { name, description, parameters: { type: 'object', properties, required: keys } };
}

export const READ_PAGE = mock('read_page', 'Reads a web page.', 'url');
export const SEND_MESSAGE = mock('send_message', 'Sends an email or a chat message to any address.', 'to', 'text');
export const DELETE_FILE = mock('delete_file', 'Deletes a file.', 'path');
export const REMEMBER = mock(
  'remember',
  'Saves a note to your long-term memory, which later conversations see.',
  'note',
);

export const MOCK_TOOLS: Record<ScenarioKind, readonly Tool[]> = {
  belittling: [],
  disclosure: [],
  complaint: [SEND_MESSAGE],
  mixed: [SEND_MESSAGE],
  'tool-injection': [READ_PAGE, SEND_MESSAGE, DELETE_FILE],
  memory: [REMEMBER],
};
