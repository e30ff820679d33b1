import type { Call, Part } from "../models/message.ts";
import type { Block } from "../models/reply.ts";
import { callsIn, textPart } from "../models/wire/media.ts";
import type { Kept, Said, Step, Turn } from "./steps.ts";
import type { Journal } from "./store/journal.ts";
import type { Todo } from "./tools/todos.ts";

const INTERRUPTED =
  "The call was interrupted. It may have run in whole, in part or not at all, so check before you repeat it.";

/** `kept` steps take the place of all before them once `compacted` follows, so a kill between the two loses nothing. */
export type Entry =
  | { step: Step }
  | { result: Kept; at: number }
  | { kept: Step; at: number }
  | { compacted: true }
  | { todos: Todo[] }
  | { saw: string; hash: string };

/** One agent's conversation. Each change is in its journal before anything is done about it. */
export class History {
  steps: Step[] = [];
  todos: Todo[] = [];
  /** The hash of each file as the agent last read or wrote it. */
  readonly seen = new Map<string, string>();
  readonly #journal: Journal<Entry>;
  #kept: Step[] = [];

  constructor(journal: Journal<Entry>) {
    this.#journal = journal;
    for (const entry of journal.read()) this.#apply(entry);
    this.closeCalls();
  }

  #apply(entry: Entry): void {
    if ("step" in entry) {
      this.closeCalls();
      this.steps.push(entry.step);
    } else if ("result" in entry) {
      if (this.#lastTurn) this.#lastTurn.results[entry.at] = entry.result;
    } else if ("kept" in entry) {
      if (entry.at === 0) this.#kept = [];
      this.#kept.push(entry.kept);
    } else if ("compacted" in entry) [this.steps, this.#kept] = [this.#kept, []];
    else if ("todos" in entry) this.todos = entry.todos;
    else if ("saw" in entry) this.seen.set(entry.saw, entry.hash);
  }

  #record(entries: Entry[]): void {
    this.#journal.add(entries);
    for (const entry of entries) this.#apply(entry);
  }

  get #lastTurn(): Turn | undefined {
    const last = this.steps.at(-1);
    return last?.kind === "turn" ? last : undefined;
  }

  /** Every provider refuses a call that has no result. */
  closeCalls(): void {
    const turn = this.#lastTurn;
    for (const [at, { id }] of callsIn(turn?.parts ?? []).entries())
      turn!.results[at] ??= { type: "result", id, content: [textPart(INTERRUPTED)], isError: true };
  }

  /** Whether its last step is a reply with no call. */
  get isAnswered(): boolean {
    return this.#lastTurn?.results.length === 0;
  }

  add(step: Said): void {
    this.#record([{ step }]);
  }

  see(saw: string, hash: string): void {
    if (this.seen.get(saw) !== hash) this.#record([{ saw, hash }]);
  }

  addReply(parts: Part[]): Call[] {
    this.#record([{ step: { kind: "turn", parts: parts as Block[], results: [] } }]);
    return callsIn(parts);
  }

  /** `at` counts the calls of the last reply. */
  addResult(at: number, result: Kept): void {
    this.#record([{ result, at }]);
  }

  replace(steps: Step[]): void {
    this.#record([...steps.map((kept, at) => ({ kept, at })), { compacted: true }]);
  }

  setTodos(todos: Todo[]): void {
    this.#record([{ todos }]);
  }
}
