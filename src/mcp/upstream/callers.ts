import { cached, type Fields, unique } from "../../system/values.ts";
import { type Call, LOG_LEVELS, wantsLog } from "./call.ts";
import type { Connection, Message } from "./connection.ts";
import { LOGGED, UPDATED } from "./notices.ts";
import { answer, refusal, ROOTS, rootsOf } from "./questions.ts";
import { Turns } from "./turns.ts";

const ANSWER_MS = 5000;

/** The clients with calls running on one server, and which of them its questions and notices are for. */
export class Callers {
  readonly #turns = new Turns();
  readonly #logLevels = new WeakMap<Connection, string>();
  /** The calls that were running when a server first missed a ping, until it next answers anything. */
  readonly #excuses = new WeakMap<Connection, Set<Call>>();

  get isEmpty(): boolean {
    return this.#turns.calls.length === 0;
  }

  noteAnswer(connection: Connection): void {
    this.#excuses.delete(connection);
  }

  /**
   * For a server that has missed a ping. Many do one thing at a time, so a running call is an excuse. One that came
   * later is not, or steady callers would keep a frozen server for ever.
   */
  hasHung(connection: Connection): boolean {
    const { calls } = this.#turns;
    const excuses = cached(this.#excuses, connection, () => new Set(calls));
    return !calls.some((call) => excuses.has(call));
  }

  /** `name` is the tool or the method that the call is for. */
  async run(connection: Connection, call: Call, name: string, work: () => Promise<Fields>): Promise<Fields> {
    await this.#lowerLogLevel(connection, call.logLevel);
    return this.#turns.run(call, name, connection.era === "legacy", work);
  }

  /** The server sends what the most curious client wants, and each client gets its own share of that. */
  async #lowerLogLevel(connection: Connection, level: string | undefined): Promise<void> {
    if (level === undefined || connection.era === "modern" || !connection.capabilities.logging) return;
    const current = this.#logLevels.get(connection);
    if (current !== undefined && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(current)) return;
    this.#logLevels.set(connection, level);
    await connection.request({ method: "logging/setLevel", params: { level } }, { timeout: ANSWER_MS }).catch(() => {});
  }

  /** `project` is the one that the server works for, unless it serves them all. */
  async answer(request: Message, signal: AbortSignal, project: string | undefined): Promise<Fields> {
    const { owner, calls } = this.#turns;
    if (request.method === ROOTS) {
      const folders = unique(project ? [project] : calls.map(({ folder }) => folder));
      if (folders.length === 1) return rootsOf(folders[0]!);
      throw refusal("this server is shared by all projects, so it has no roots");
    }
    this.#turns.noteQuestion();
    if (owner) return this.#turns.whileAsking(owner, signal, () => answer(owner, request, signal));
    throw refusal(
      calls.length > 0
        ? "two clients have calls running, so it is not known which to ask; call again"
        : "no call is running, so there is no client to ask",
    );
  }

  /** Returns false for a notice that is no one caller's. */
  deliver(notification: Message): boolean {
    const { method, params } = notification;
    const { owner } = this.#turns;
    if (!owner || method === UPDATED) return false;
    if (method !== LOGGED || wantsLog(owner.logLevel, params?.level)) owner.notify(notification);
    return true;
  }
}
