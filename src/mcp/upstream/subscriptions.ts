import { type McpSubscription, ProtocolError, type SubscriptionFilter } from "@modelcontextprotocol/client";
import { cached, valueAt } from "../../system/values.ts";
import type { Connection } from "./connection.ts";

const ANSWER_MS = 10_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;

/** Which clients follow which of a server's resources. The server hears of the first and of the last. */
export class Subscriptions {
  readonly #followers = new Map<string, Set<object>>();
  /** A modern server sends every change on one stream, which is opened anew when its filter changes. */
  #stream: Promise<McpSubscription | undefined> = Promise.resolve(undefined);
  #pause = FIRST_PAUSE_MS;
  #again: NodeJS.Timeout | undefined;
  readonly #onGap: () => unknown;

  /** `onGap` is called when that stream is back after a time in which changes went unheard. */
  constructor(onGap: () => unknown) {
    this.#onGap = onGap;
  }

  get isEmpty(): boolean {
    return this.#followers.size === 0;
  }

  /** A server may report a change to a part of what was subscribed to. */
  covers(uri: string, follower: object): boolean {
    const isPart = (whole: string) =>
      uri.startsWith(whole) && (whole.endsWith("/") || /^(?:$|[/#?])/.test(uri.slice(whole.length)));
    return [...this.#followers].some(([whole, followers]) => followers.has(follower) && isPart(whole));
  }

  async add(connection: Connection, uri: string, follower: object): Promise<void> {
    const isFirst = !this.#followers.has(uri);
    cached(this.#followers, uri, () => new Set<object>()).add(follower);
    try {
      if (isFirst) await this.#tell(connection, "resources/subscribe", uri);
    } catch (error) {
      this.#followers.delete(uri);
      throw error;
    }
  }

  /** Without `uri`, everything that it follows. */
  async remove(connection: Connection | undefined, follower: object, uri?: string): Promise<void> {
    const dropped = [...this.#followers].flatMap(([one, followers]) =>
      (uri ?? one) === one && followers.delete(follower) && followers.size === 0 ? one : [],
    );
    for (const one of dropped) this.#followers.delete(one);
    if (connection)
      await Promise.allSettled(dropped.map((one) => this.#tell(connection, "resources/unsubscribe", one)));
  }

  /** For a server that has just started. */
  async restore(connection: Connection): Promise<void> {
    if (connection.era === "modern") return this.#listen(connection);
    await Promise.allSettled(
      [...this.#followers.keys()].map((uri) => this.#tell(connection, "resources/subscribe", uri)),
    );
  }

  async #tell(connection: Connection, method: string, uri: string): Promise<void> {
    if (connection.era === "modern") return this.#listen(connection);
    await connection.request({ method, params: { uri } }, { timeout: ANSWER_MS });
  }

  async #listen(connection: Connection, isAfterGap = false): Promise<void> {
    const changes = (list: string) => valueAt(connection.capabilities, [list, "listChanged"]) === true;
    this.#stream = this.#stream.then(async (old) => {
      if (connection.isClosed) return old;
      clearTimeout(this.#again);
      const lists = {
        toolsListChanged: changes("tools"),
        promptsListChanged: changes("prompts"),
        resourcesListChanged: changes("resources"),
      };
      const filter = { ...lists, resourceSubscriptions: [...this.#followers.keys()] };
      const isWanted = Object.values(lists).includes(true) || !this.isEmpty;
      const next = isWanted ? await this.#open(connection, filter) : undefined;
      await old?.close();
      if (next && isAfterGap) this.#onGap();
      return next;
    });
    await this.#stream;
  }

  /** A stream ends when its server restarts, and proxies end one that has been quiet. */
  async #open(connection: Connection, filter: SubscriptionFilter): Promise<McpSubscription | undefined> {
    const since = Date.now();
    const tryAgain = () => {
      if (connection.isClosed) return;
      if (Date.now() - since > LONGEST_PAUSE_MS) this.#pause = FIRST_PAUSE_MS;
      clearTimeout(this.#again);
      this.#again = setTimeout(() => void this.#listen(connection, true), this.#pause).unref();
      this.#pause = Math.min(2 * this.#pause, LONGEST_PAUSE_MS);
    };
    try {
      const stream = await connection.client.listen(filter, { timeout: ANSWER_MS });
      void stream.closed.then((cause) => cause === "local" || tryAgain());
      return stream;
    } catch (error) {
      // A server that says no would say so again.
      if (!(error instanceof ProtocolError)) tryAgain();
      return undefined;
    }
  }
}
