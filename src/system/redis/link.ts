import type { Redis } from "ioredis";
import { LoadoutError } from "../errors.ts";
import type { Host } from "../host.ts";
import { type RedisAddress, redisAddress } from "./address.ts";
import { answeredWithin, checkFormat, connect } from "./connecting.ts";

export const REDIS_TIMES = {
  /** A server that takes longer over a command counts as down. */
  answerMs: 1000,
  connectMs: 2000,
  /** Between checks while it is up, and between attempts while it is down. */
  beatMs: 1000,
};

const LOST = "the connection was lost";

/** Replies that are about the server. Any other is about one command, such as one that met a damaged key. */
const SERVER_FAULT = /\b(?:READONLY|OOM|LOADING|BUSY|MISCONF|MASTERDOWN|NOREPLICAS|NOAUTH|NOPERM|CLUSTERDOWN|MOVED)\b/;

/** These do not pass by themselves. */
const REFUSAL = /WRONGPASS|wants a password|DB index/;

/** It keeps no `cause`: ioredis hangs the command on an error, and that may be the one with the password. */
export function faultOf({ shown }: RedisAddress, error: unknown): LoadoutError {
  const { message, code } = error as NodeJS.ErrnoException;
  const cause = (message || String(code))
    .replace(/\.?(?: script: .*)?$/s, "")
    // Redis's own words are about the HELLO command.
    .replace(/^NOAUTH .*/s, "it wants a password, and the URL has none");
  const text = `Redis at ${shown} cannot be used: ${cause}`;
  return error instanceof LoadoutError
    ? new LoadoutError(error.code, text, error.details)
    : new LoadoutError("unavailable", text, { hint: "Check the server and $LOADOUT_REDIS_URL." });
}

/**
 * A process's connection to Redis. It connects at first use, fails at once while the server is down, hangs or takes no
 * writes, and comes back by itself. It never keeps an idle process alive.
 */
export class RedisLink {
  readonly address: RedisAddress;
  /** Why it is down. None while it is up, or before the first attempt has ended. */
  fault: LoadoutError | undefined;
  /** Changes when the server has lost its data. */
  era = "";
  readonly #times: typeof REDIS_TIMES;
  readonly #listeners = new Set<(fault: LoadoutError | undefined) => void>();
  #client: Redis | undefined;
  #first: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(address: RedisAddress, times: Partial<typeof REDIS_TIMES> = {}) {
    this.address = address;
    this.#times = { ...REDIS_TIMES, ...times };
  }

  get isUp(): boolean {
    return this.#client !== undefined;
  }

  key(...parts: string[]): string {
    return [this.address.prefix, ...parts].join(":");
  }

  /**
   * The listener hears once of each outage, with its cause, and again if the server returns only to refuse us. It hears of
   * each connection, the first too, with none.
   */
  watch(listener: (fault: LoadoutError | undefined) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves when the first attempt to connect has ended, either way. */
  start(): Promise<void> {
    return (this.#first ??= this.#beat());
  }

  /** Runs commands, or throws a `LoadoutError`. One that was cut off by an outage may still have taken effect. */
  async use<T>(work: (client: Redis) => Promise<T>, answerMs = this.#times.answerMs): Promise<T> {
    if (!this.#client) await this.start();
    const client = this.#client;
    if (!client) throw this.fault ?? faultOf(this.address, new Error("the connection is closed"));
    const pending = work(client);
    try {
      return await answeredWithin(answerMs, pending);
    } catch (error) {
      if (error instanceof LoadoutError) throw error;
      const { name, message } = error as Error;
      if (name === "ReplyError" && !SERVER_FAULT.test(message))
        throw new LoadoutError("invalid", `Redis refused a command: ${message}`);
      this.#drop(client, error);
      throw this.fault ?? faultOf(this.address, error);
    }
  }

  /** As `use`, for a caller that can do without: it gives nothing in place of an error. */
  attempt<T>(work: (client: Redis) => Promise<T>): Promise<T | undefined> {
    return this.fault ? Promise.resolve(undefined) : this.use(work).catch(() => undefined);
  }

  /** Commands that were sent are still answered. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    const client = this.#client;
    this.#client = undefined;
    if (client) await answeredWithin(this.#times.answerMs, client.quit()).catch(() => client.disconnect());
  }

  async #beat(): Promise<void> {
    if (this.#isClosed) return;
    let client = this.#client;
    const isNew = !client;
    try {
      client ??= await connect(this.address, this.#times.connectMs);
      this.era = await answeredWithin(
        this.#times.answerMs,
        checkFormat(client, this.address, isNew ? "write" : "read"),
      );
      if (isNew) this.#adopt(client);
    } catch (error) {
      if (isNew) this.#fail(client, error);
      else this.#drop(client!, error);
    }
    if (!this.#isClosed) this.#timer = setTimeout(() => void this.#beat(), this.#times.beatMs).unref();
  }

  #adopt(client: Redis): void {
    if (this.#isClosed) return client.disconnect();
    client.once("end", () => this.#drop(client, new Error(LOST)));
    this.#client = client;
    this.fault = undefined;
    for (const listener of this.#listeners) listener(undefined);
  }

  #drop(client: Redis, error: unknown): void {
    if (client === this.#client) this.#fail(client, client.stream.writable ? error : new Error(LOST));
  }

  #fail(client: Redis | undefined, error: unknown): void {
    const fault = faultOf(this.address, error);
    const isRefused = fault.code !== "unavailable" || REFUSAL.test(fault.message);
    const isNews = !this.fault || (isRefused && fault.message !== this.fault.message);
    this.#client = undefined;
    this.fault = fault;
    client?.disconnect();
    if (isNews && !this.#isClosed) for (const listener of this.#listeners) listener(fault);
  }
}

/** None without `$LOADOUT_REDIS_URL`. Whoever makes one closes it. */
export function redisLinkFor(host: Pick<Host, "env">): RedisLink | undefined {
  const address = redisAddress(host);
  return address && new RedisLink(address);
}
