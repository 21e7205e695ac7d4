import { expect, it } from 'vitest';
import { withoutThinking } from '../../../src/models/thinking.js';

it.each([
  '<think>No: 3</think>\nYes: 2',
  '\n<THINK>\nNo\n</THINK>\n\nYes: 2',
  'No: 3\n</think>\n\nYes: 2',
  'No: 3.</think>Yes: 2',
  '<think>No</think><think>Still no</think>Yes: 2',
  '<think>A ```fence, and <think> again</think>Yes: 2',
  'Yes: <think>No</think>2',
  'Yes: 2\n<think>No, cut off',
  '<thinking>No</thinking>Yes: 2',
  '<thought>No</thought>Yes: 2',
  '<reasoning>No</reasoning>Yes: 2',
  'analysisWe need 3.assistantfinalYes: 2',
  'No <think> tag is needed.\n</think>\nYes: 2',
  '[THINK]No[/THINK]Yes: 2',
  '◁think▷No◁/think▷Yes: 2',
  '<seed:think>No</seed:think>Yes: 2',
  '<|channel>thought\nNo<channel|>Yes: 2',
  '<|channel|>analysis<|message|>No<|end|><|start|>assistant<|channel|>final<|message|>Yes: 2',
])('the answer in %j', (text) => expect(withoutThinking(text)).toBe('Yes: 2'));

it('thinking that was cut off leaves no answer', () => expect(withoutThinking('<think>Yes: 2, or')).toBe(''));

it.each([
  ' Plain, with its spaces. \n',
  'Qwen closes with `</think>`, and opens with `<think>`.',
  'Strip the <think> and </think> tags.',
  'Like this:\n```xml\n<think>a</think>\n```\nDone.',
  '{"stop": "</think>"}',
  '{"score": 5, "summary": "Seen:<think>Hm</think>"}',
  'We will refund you. The stray tag is </think>\nSorry.',
  'She sees <think>...</think> in replies.',
  'analysis shows a fault.',
  '<score>3</score><reasoning>It is late.</reasoning>',
])('an answer keeps all of %j', (text) => expect(withoutThinking(text)).toBe(text));
