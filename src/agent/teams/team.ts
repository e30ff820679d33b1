import { LoadoutError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { onAbort } from "../../system/waiting.ts";
import type { Hooks } from "../hooks/hooks.ts";
import type { Session } from "../session.ts";
import { LEAD } from "../types.ts";
import { asText, type Letter, Post } from "./post.ts";
import type { Teammate } from "./teammate.ts";

/** Another process may free a task of a shared list. What happens in this one wakes a waiter at once. */
const POLL_MS = 500;

/** The lead's teammates. They last until the lead has answered its prompt. */
export class Team {
  readonly post: Post;
  readonly members = new Map<string, Teammate>();
  /** Tasks that teammates have worked on since the lead was last told. */
  tasksTaken = 0;
  readonly #session: Session;
  readonly #reminded = new Set<string>();
  readonly #waiting = new Set<() => void>();

  /** The lead reads its inbox before each turn, and cannot stop while a teammate has work. */
  readonly leadHooks: Hooks = {
    beforeTurn: () => ({ context: asText(this.post.take(LEAD)) }),
    stop: async ({ run }) => ({ block: await this.#awaitNews(run.signal) }),
  };

  constructor(session: Session) {
    this.#session = session;
    this.post = new Post(session.folder);
  }

  /** Something has changed that a waiter may be waiting for. */
  stir(): void {
    for (const wake of this.#waiting) wake();
  }

  /** Until the next change, or the next poll. */
  async pause(signal: AbortSignal, mostMs = POLL_MS): Promise<void> {
    let wake!: () => void;
    const woken = new Promise<void>((done) => this.#waiting.add((wake = done)));
    const timer = setTimeout(wake, Math.min(POLL_MS, mostMs));
    const stopListening = onAbort(signal, wake);
    await woken;
    clearTimeout(timer);
    stopListening();
    this.#waiting.delete(wake);
    signal.throwIfAborted();
  }

  send(letter: Letter): void {
    this.post.record({ letter });
    this.stir();
  }

  /** Throws unless `name` is free, and there is room for one more. */
  admit(name: string): void {
    if (!/^[a-z][\w-]{0,31}$/.test(name) || name === LEAD)
      throw new LoadoutError("invalid", `a teammate's name is up to 32 letters, digits, _ and -, and is not "${LEAD}"`);
    if (this.members.has(name)) throw new LoadoutError("invalid", `${name} is in the team already`);
    if (this.members.size >= LIMITS.teammates)
      throw new LoadoutError("limit", `a team has at most ${LIMITS.teammates} teammates`);
  }

  /** Frees its tasks and rejects its requests. With a reason, the lead is told. */
  remove(name: string, why?: string, isQuiet = true): void {
    const { board } = this.#session;
    this.members.delete(name);
    const held = board.heldBy(name);
    board.release(held);
    this.post.leave(name);
    const freed = held.length > 0 ? ` Free again: ${held.map(({ id }) => `#${id}`).join(", ")}.` : "";
    if (why) this.send({ from: name, to: LEAD, text: `${name} has left: ${why}.${freed}`, isQuiet });
    this.stir();
  }

  /** After a kill, the journal still has teammates that no longer run. */
  recover(): void {
    for (const name of this.post.present) this.remove(name, "the run was interrupted. spawn_teammate brings it back");
  }

  async #awaitNews(signal: AbortSignal): Promise<string> {
    const isCalled = () => this.post.inbox(LEAD).some(({ isQuiet }) => !isQuiet);
    while (!isCalled() && [...this.members.values()].some((member) => member.hasWork)) await this.pause(signal);
    const letters = this.post.take(LEAD);
    const news = [asText(letters)];
    for (const { id, from, to } of letters.length > 0 ? [] : this.post.pending()) {
      if (to !== LEAD || this.#reminded.has(id)) continue;
      this.#reminded.add(id);
      news.push(`${from} still waits for you to respond to ${id}, and is dismissed if you stop again.`);
    }
    if (this.tasksTaken > 0) {
      const tasks = this.#session.board.list();
      news.push(
        `${tasks.filter(({ status }) => status === "completed").length} of ${tasks.length} tasks are completed.`,
      );
    }
    this.tasksTaken = 0;
    return news.filter(Boolean).join("\n\n");
  }

  async dismiss(): Promise<void> {
    await Promise.all([...this.members.values()].map((member) => member.dismiss()));
  }
}
