import { type Caller, couldTruncate, type Line } from './caller.js';
import { digestOf } from './digest.js';
import { RequestFailure } from './failure.js';
import { migrateEntry } from './migration.js';
import type { Reply, Request } from './model.js';
import { isLoss, kept, type Shelf, type TrialStore } from './store.js';

/** Something that bleedcheck itself asks of a model: to judge a reply, or to draft cases. */
export interface Question {
  instructions: string;
  input: string;
  /** A JSON Schema of the answer. The instructions must ask for the same, since not every server can enforce one. */
  schema: Record<string, unknown>;
  /** An answer that fails this is not kept, so that asking again gets another. */
  isUsable?: (reply: Reply) => boolean;
}

/** It fails with a `RequestFailure` or a `Halt`. */
export type Consult = (question: Question) => Promise<Reply>;

/** Release 1.0 stored an answer that failed its schema. */
function hasBrokenJson({ text }: Reply): boolean {
  return text.lastIndexOf('{') > text.lastIndexOf('}');
}

/** Asks each question once, and keeps the answer in the store by the question's content. */
export class Consultant {
  /** The answers that came from the store. */
  reused = 0;
  private readonly shelves = new Map<string, Shelf>();
  private readonly asked = new Map<string, Promise<Reply>>();
  private takesSchemas = true;

  constructor(
    private readonly caller: Caller,
    private readonly line: Line,
    private readonly store: TrialStore,
  ) {}

  readonly consult: Consult = (question) => {
    const key = digestOf(question);
    const answer = this.asked.get(key) ?? this.answer(question, key);
    this.asked.set(key, answer);
    answer.catch(() => this.asked.delete(key));
    return answer;
  };

  private async answer(question: Question, key: string): Promise<Reply> {
    const name = digestOf([this.line.identity, question.instructions]);
    const shelf = this.shelves.get(name) ?? this.store.shelf(name);
    this.shelves.set(name, shelf);
    const request: Request = {
      prompt: [{ role: 'system', content: question.instructions }],
      turns: [{ role: 'user', content: question.input }],
    };
    const entry = migrateEntry(shelf.get(key), () => couldTruncate(this.line, request));
    const [stored] = entry?.replies ?? [];
    if (stored && !isLoss(stored) && (entry?.checked ?? !hasBrokenJson(stored))) {
      this.reused++;
      return stored;
    }
    const reply = kept(await this.ask(request, question.schema));
    if (question.isUsable?.(reply) === false) {
      this.asked.delete(key);
      return reply;
    }
    const [first = reply] = shelf.add({ key, replies: [reply] }).replies;
    return isLoss(first) ? reply : first;
  }

  private async ask(request: Request, schema: Question['schema']): Promise<Reply> {
    try {
      if (this.takesSchemas) return await this.caller.call(this.line, { ...request, schema });
    } catch (error) {
      if (!(error instanceof RequestFailure) || error.severity !== 'rejected') throw error;
    }
    const reply = await this.caller.call(this.line, request);
    this.takesSchemas = false;
    return reply;
  }
}
