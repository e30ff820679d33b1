import { cached, valueAt } from "../../system/values.ts";
import type { Connection } from "./connection.ts";

const ANSWER_MS = 10_000;

/** Which clients follow which of a server's resources. The server hears of the first and of the last. */
export class Subscriptions {
  readonly #followers = new Map<string, Set<object>>();
  /** A modern server sends every change on one stream, which is opened anew when its filter changes. */
  #stream: Promise<{ close(): Promise<void> } | undefined> = Promise.resolve(undefined);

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

  async #listen(connection: Connection): Promise<void> {
    const changes = (list: string) => valueAt(connection.capabilities, [list, "listChanged"]) === true;
    this.#stream = this.#stream.then(async (old) => {
      const lists = {
        toolsListChanged: changes("tools"),
        promptsListChanged: changes("prompts"),
        resourcesListChanged: changes("resources"),
      };
      const filter = { ...lists, resourceSubscriptions: [...this.#followers.keys()] };
      const isWanted = Object.values(lists).includes(true) || !this.isEmpty;
      const next = isWanted
        ? await connection.client.listen(filter, { timeout: ANSWER_MS }).catch(() => undefined)
        : undefined;
      await old?.close();
      return next;
    });
    await this.#stream;
  }
}
