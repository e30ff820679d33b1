import { LoadoutError } from "../../system/errors.ts";
import { isTooDeep, LIMITS } from "../../system/limits.ts";
import type { Fields } from "../../system/values.ts";
import type { Launch } from "../launch.ts";
import { TOO_DEEP } from "../../system/message-lines.ts";
import { listingFile } from "../listing-cache.ts";
import type { Listing, McpTool } from "../types.ts";
import type { Call } from "./call.ts";
import { Callers } from "./callers.ts";
import { Catalogue } from "./catalogue.ts";
import { connect } from "./connect.ts";
import type { Connection, Era, Message } from "./connection.ts";
import { explained, isSchemaStale, isServersOwn, isSessionGone, isTimeout, networkCodeOf } from "./faults.ts";
import type { ListName } from "./lists.ts";
import { relay } from "./relay.ts";
import { Subscriptions } from "./subscriptions.ts";
import { Supervisor } from "./supervisor.ts";

const START_MS = 60_000;
const SHORTEST_START_MS = 10_000;
const CALL_MS = 10 * 60_000;
const PING_MS = 5000;
const IDLE_MS = 15 * 60_000;
/** For a server that was started only to be listed. */
const UNCALLED_IDLE_MS = 30_000;

/** A client that has this server in its scope. */
export interface Holder {
  hear(upstream: Upstream, notification: Message): void;
}

/** One server as the gateway runs it, for however many clients share it. */
export class Upstream {
  readonly holders = new Set<Holder>();
  /** They hear each line of its log, which has what it writes to stderr. */
  readonly watchers = new Set<(line: string) => void>();
  readonly subscriptions = new Subscriptions(() => this.#catalogue.checkTools());
  readonly supervisor: Supervisor;
  /** The era that its next start tries first. */
  era: Era = "legacy";
  #launch: Launch;
  readonly #catalogue: Catalogue;
  readonly #callers = new Callers();
  readonly #log: (line: string) => void;
  #wasCalled = false;
  #wantsNewest = false;

  constructor(launch: Launch, log: (line: string) => void, onStopped: () => void) {
    this.#launch = launch;
    this.#log = (line) => {
      log(line);
      for (const watcher of this.watchers) watcher(line);
    };
    const idleMs = () => {
      const { idleTimeout } = this.#launch.source.serving ?? {};
      return this.subscriptions.isEmpty ? (idleTimeout ?? (this.#wasCalled ? IDLE_MS : UNCALLED_IDLE_MS)) : undefined;
    };
    this.supervisor = new Supervisor({
      name: this.name,
      open: (signal) => this.#open(signal),
      idleMs,
      onStopped,
      log: this.#log,
    });
    this.#catalogue = new Catalogue({
      supervisor: this.supervisor,
      use: (work) => this.#use(work),
      announce: (notification) => this.#announce(notification),
    });
  }

  get name(): string {
    return this.#launch.source.name;
  }

  get launch(): Launch {
    return this.#launch;
  }

  /** What it offers, as far as that is known without starting it. */
  get known(): Listing | undefined {
    return this.#catalogue.known;
  }

  /** The latest caller's environment and timeouts count from now on. */
  update(launch: Launch): void {
    this.#launch = launch;
    this.#catalogue.useFile(listingFile(launch.host, launch.source));
  }

  async #open(signal: AbortSignal): Promise<Connection> {
    const launch = this.#launch;
    const { timeout = START_MS } = launch.source.server;
    const { connection, listing } = await connect(launch, {
      era: this.era,
      timeout: Math.min(Math.max(timeout, SHORTEST_START_MS), CALL_MS),
      signal,
      wantsNewest: this.#wantsNewest,
      onRequest: (request, cancelled) => this.#callers.answer(request, cancelled, this.#launch.project),
      onNotification: (notification) => {
        if (!this.#catalogue.hear(notification) && !this.#callers.deliver(notification)) this.#announce(notification);
      },
      log: this.#log,
    });
    this.#wasCalled = this.#wantsNewest = false;
    this.#log(
      `started, with ${listing.tools.length} tools, speaking ${connection.client.getNegotiatedProtocolVersion()}`,
    );
    this.#catalogue.noteStart(listing);
    await this.subscriptions.restore(connection);
    return connection;
  }

  #announce(notification: Message): void {
    for (const holder of this.holders) holder.hear(this, notification);
  }

  /** From the cache, or else from the server. `isLive` asks the server in any case. */
  listing(isLive = false): Promise<Listing> {
    return this.#catalogue.listing(isLive);
  }

  list(list: Exclude<ListName, "tools">): Promise<Fields[]> {
    return this.#catalogue.list(list);
  }

  /** Starts it anew, in the newest version that npx finds. */
  async restart(): Promise<Listing> {
    this.supervisor.retire("a refresh was asked for");
    this.supervisor.forgive();
    this.#wantsNewest = true;
    return this.listing(true);
  }

  /** A request is sent again only where the server has refused its session, and so has not run it. */
  async #use<T>(work: (connection: Connection) => Promise<T>, isSecondTry = false): Promise<T> {
    const outcome = await this.supervisor.use(async (connection) => {
      try {
        const value = await work(connection);
        this.#callers.noteAnswer(connection);
        return { value };
      } catch (error) {
        if (isServersOwn(error)) this.#callers.noteAnswer(connection);
        const isGone = isSessionGone(connection, error);
        if (isGone || networkCodeOf(error)) this.supervisor.retire("its session is gone", connection);
        if (isTimeout(error)) void this.#checkAlive(connection);
        if (isGone && !isSecondTry) return undefined;
        throw explained(error, connection, this.#launch);
      }
    });
    return outcome ? outcome.value : this.#use(work, true);
  }

  async #checkAlive(connection: Connection): Promise<void> {
    try {
      await connection.ping(PING_MS);
      this.#callers.noteAnswer(connection);
    } catch (error) {
      if (isTimeout(error) && this.#callers.hasHung(connection)) this.supervisor.retire("it has hung", connection);
    }
  }

  /** Starts it if need be, and fails unless it answers. One that is at work is not asked, since many do one thing at a time. */
  async probe(): Promise<void> {
    const { timeout = PING_MS } = this.#launch.source.server;
    const { running } = this.supervisor;
    const isAnswered = await this.supervisor.use(async (connection) => {
      if (connection !== running || !this.#callers.isEmpty) return true;
      try {
        await connection.ping(Math.min(timeout, PING_MS));
        return true;
      } catch (error) {
        if (!this.#callers.isEmpty) return true;
        this.supervisor.retire(isTimeout(error) ? "it has hung" : "its session is gone", connection);
        if (!isTimeout(error)) return false;
        const path = this.#launch.source.file;
        throw new LoadoutError("unavailable", `mcp/${this.name} did not answer a ping in time`, { path });
      }
    });
    if (!isAnswered) await this.supervisor.use(async () => {});
  }

  request(message: Message, call: Call, tool?: McpTool): Promise<Fields> {
    const timeout = Math.min(call.timeout ?? this.#launch.source.server.timeout ?? CALL_MS, 2 ** 31 - 1);
    return this.#use(async (connection) => {
      this.#wasCalled = true;
      const run = () => relay(connection, { message, call, timeout, tool });
      try {
        const result = await this.#callers.run(connection, call, tool?.name ?? message.method, run);
        this.supervisor.noteSuccess();
        if (isTooDeep(result, LIMITS.resultDepth)) throw new LoadoutError("limit", `mcp/${this.name} sent ${TOO_DEEP}`);
        return result;
      } catch (error) {
        if (isSchemaStale(error)) await this.#catalogue.checkTools();
        throw error;
      }
    });
  }

  subscribe(uri: string, holder: Holder): Promise<void> {
    return this.#use((connection) => this.subscriptions.add(connection, uri, holder));
  }

  /** Without `uri`, from everything. */
  async unsubscribe(holder: Holder, uri?: string): Promise<void> {
    if (this.subscriptions.isEmpty) return;
    await this.subscriptions.remove(this.supervisor.running, holder, uri);
    this.supervisor.awaitIdle();
  }
}
