import type { Fields } from "../system/values.ts";

interface Batch {
  waiting: number;
  answers: string[];
}

/** Revision 2025-03-26 lets a client send several messages as one list, whose answers go back as one list too. */
export class Batches {
  readonly #byRequest = new Map<unknown, Batch>();
  readonly #write: (line: string) => void;

  constructor(write: (line: string) => void) {
    this.#write = write;
  }

  begin(messages: Fields[]): void {
    const batch: Batch = { waiting: 0, answers: [] };
    for (const { id, method } of messages) {
      if (method === undefined || id === undefined || id === null || this.#byRequest.has(id)) continue;
      this.#byRequest.set(id, batch);
      batch.waiting += 1;
    }
  }

  /** Writes a message for the client, unless it has to wait for the rest of its batch. */
  pass({ id, method }: Fields, line: string): void {
    if (method === undefined && this.#byRequest.has(id)) this.settle(id, line);
    else this.#write(line);
  }

  /** A request that was cancelled has no answer. */
  settle(id: unknown, answer?: string): void {
    const batch = this.#byRequest.get(id);
    if (!batch) return;
    this.#byRequest.delete(id);
    if (answer !== undefined) batch.answers.push(answer);
    if (--batch.waiting === 0 && batch.answers.length > 0) this.#write(`[${batch.answers.join(",")}]`);
  }
}
