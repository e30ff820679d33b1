import { type Fields, valueAt } from "../system/values.ts";

const REPLAYED = "loadout-again:";
const LISTEN = "subscriptions/listen";
export const CANCELLED = "notifications/cancelled";
const LOST = "Loadout's daemon stopped. The request may have run, so it was not repeated.";

/** Follows an MCP conversation just enough to take it up with another daemon. No call is ever among what it repeats. */
export class Conversation {
  /** The ids of the client's requests that have no answer yet. */
  readonly open = new Set<unknown>();
  readonly #questions = new Set<unknown>();
  /** The messages that set up the client's session, by what they set. */
  readonly #setup = new Map<string, Fields>();
  #acksToSkip = 0;

  /** Returns whether the daemon should get it. */
  fromClient(message: Fields): boolean {
    const { id, method } = message;
    const param = (key: string) => valueAt(message, ["params", key]);
    if (typeof method !== "string") return this.#questions.delete(id);
    if (["initialize", "notifications/initialized", "logging/setLevel"].includes(method))
      this.#setup.set(method, message);
    else if (method === "resources/subscribe") this.#setup.set(`uri ${String(param("uri"))}`, message);
    else if (method === "resources/unsubscribe") this.#setup.delete(`uri ${String(param("uri"))}`);
    else if (method === LISTEN) this.#setup.set(`listen ${String(id)}`, message);
    else if (method === CANCELLED) this.#close(param("requestId"));
    if (id !== undefined && id !== null && method !== LISTEN) this.open.add(id);
    return true;
  }

  #close(id: unknown): void {
    this.open.delete(id);
    this.#setup.delete(`listen ${String(id)}`);
  }

  /** Returns whether the client should get it. */
  fromDaemon({ id, method }: Fields): boolean {
    if (method === "notifications/subscriptions/acknowledged" && this.#acksToSkip > 0)
      return (this.#acksToSkip -= 1) < 0;
    if (method === undefined) this.#close(id);
    else if (id !== undefined) this.#questions.add(id);
    return !(typeof id === "string" && id.startsWith(REPLAYED));
  }

  /** What the client has to be told when the daemon has gone. */
  lose(reason = LOST): Fields[] {
    const told = [
      ...[...this.open].map((id) => ({ jsonrpc: "2.0", id, error: { code: -32603, message: reason } })),
      ...[...this.#questions].map((requestId) => ({ jsonrpc: "2.0", method: CANCELLED, params: { requestId } })),
    ];
    for (const [key, { id }] of this.#setup) if (this.open.has(id)) this.#setup.delete(key);
    this.open.clear();
    this.#questions.clear();
    return told;
  }

  /** What a new daemon has to be told first. */
  replay(): Fields[] {
    const messages = [...this.#setup.values()];
    this.#acksToSkip = messages.filter(({ method }) => method === LISTEN).length;
    return messages.map((message, at) =>
      message.id === undefined || message.method === LISTEN ? message : { ...message, id: REPLAYED + at },
    );
  }
}
