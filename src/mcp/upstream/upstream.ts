import { ProtocolError } from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import { type Fields, unique } from "../../system/values.ts";
import type { Launch } from "../launch.ts";
import { listingFile } from "../listing-cache.ts";
import type { Listing, McpTool } from "../types.ts";
import { type Call, LOG_LEVELS, wantsLog } from "./call.ts";
import { Catalogue } from "./catalogue.ts";
import { connect } from "./connect.ts";
import type { Connection, Era, Message } from "./connection.ts";
import { isSessionGone, isTimeout, networkCodeOf, ownErrorIn, reasonOf } from "./faults.ts";
import { type ListName, LISTS, walkList } from "./lists.ts";
import { answer, refusal, ROOTS, rootsOf } from "./questions.ts";
import { relay } from "./relay.ts";
import { CUT_OFF } from "./remote.ts";
import { Subscriptions } from "./subscriptions.ts";
import { Supervisor } from "./supervisor.ts";
import { Turns } from "./turns.ts";

const START_MS = 60_000;
const SHORTEST_START_MS = 10_000;
const CALL_MS = 10 * 60_000;
const LIST_MS = 30_000;
const PING_MS = 5000;
const IDLE_MS = 15 * 60_000;
/** For a server that was started only to be listed. */
const UNCALLED_IDLE_MS = 30_000;

export const UPDATED = "notifications/resources/updated";
export const LOGGED = "notifications/message";
export const changeNotice = (list: ListName): Message => ({
  method: `notifications/${LISTS[list].capability}/list_changed`,
});

/** A client that has this server in its scope. */
export interface Holder {
  hear(upstream: Upstream, notification: Message): void;
}

/** One server as the gateway runs it, for however many clients share it. */
export class Upstream {
  readonly holders = new Set<Holder>();
  readonly subscriptions = new Subscriptions();
  readonly supervisor: Supervisor;
  /** The era that its next start tries first. */
  era: Era = "legacy";
  #launch: Launch;
  readonly #catalogue = new Catalogue((list) => this.#announce(changeNotice(list)));
  readonly #turns = new Turns();
  readonly #log: (line: string) => void;
  #wasCalled = false;
  #wantsNewest = false;
  #logLevel: string | undefined;
  #relisting: Promise<unknown> = Promise.resolve();
  #isRelistQueued = false;

  constructor(launch: Launch, log: (line: string) => void, onStopped: () => void) {
    this.#launch = launch;
    this.#log = log;
    const idleMs = () => {
      const { idleTimeout } = this.#launch.source.serving ?? {};
      return this.subscriptions.isEmpty ? (idleTimeout ?? (this.#wasCalled ? IDLE_MS : UNCALLED_IDLE_MS)) : undefined;
    };
    this.supervisor = new Supervisor({ name: this.name, open: (signal) => this.#open(signal), idleMs, onStopped, log });
  }

  get name(): string {
    return this.#launch.source.name;
  }

  /** What it offers, as far as that is known without starting it. */
  get known(): Listing | undefined {
    return this.#catalogue.listing;
  }

  /** The latest caller's environment and timeouts count from now on. */
  update(launch: Launch): void {
    this.#launch = launch;
    this.#catalogue.useFile(listingFile(launch.host, launch.source), this.supervisor.running !== undefined);
  }

  async #open(signal: AbortSignal): Promise<Connection> {
    const launch = this.#launch;
    const { timeout = START_MS } = launch.source.server;
    const { connection, listing } = await connect(launch, {
      era: this.era,
      timeout: Math.min(Math.max(timeout, SHORTEST_START_MS), CALL_MS),
      signal,
      wantsNewest: this.#wantsNewest,
      onRequest: (request, cancelled) => this.#onRequest(request, cancelled),
      onNotification: (notification) => this.#onNotification(notification),
      log: this.#log,
    });
    this.#wasCalled = this.#wantsNewest = false;
    this.#logLevel = undefined;
    this.#log(
      `started, with ${listing.tools.length} tools, speaking ${connection.client.getNegotiatedProtocolVersion()}`,
    );
    this.#catalogue.noteStart(listing);
    await this.subscriptions.restore(connection);
    return connection;
  }

  async #onRequest(request: Message, signal: AbortSignal): Promise<Fields> {
    const { owner, calls } = this.#turns;
    if (request.method === ROOTS) {
      const folders = unique(this.#launch.project ? [this.#launch.project] : calls.map(({ folder }) => folder));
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

  #onNotification(notification: Message): void {
    const { method, params } = notification;
    const { owner, calls } = this.#turns;
    if (method === changeNotice("tools").method) return this.#relist();
    if (method === changeNotice("prompts").method) this.#catalogue.forget(["prompts"]);
    else if (method === changeNotice("resources").method) this.#catalogue.forget(["resources", "resourceTemplates"]);
    else if (method === LOGGED && calls.length > 0) {
      // With several clients' calls running, it may be about any of them.
      if (owner && wantsLog(owner.logLevel, params?.level)) owner.notify(notification);
      else if (!owner) this.#announce(notification);
      return;
    } else if (method !== UPDATED && method !== LOGGED && owner) return owner.notify(notification);
    this.#announce(notification);
  }

  #announce(notification: Message): void {
    for (const holder of this.holders) holder.hear(this, notification);
  }

  /** A burst of notices costs two listings at most. */
  #relist(): void {
    if (this.#isRelistQueued) return;
    this.#isRelistQueued = true;
    const relist = async () => {
      this.#isRelistQueued = false;
      if (!this.supervisor.isActive) return;
      // A tool may have changed in what it does alone, so the notice of a running server is always passed on.
      const wasStarting = !this.supervisor.running;
      const isChanged = await this.#fetch("tools").catch(() => false);
      if (!isChanged && !wasStarting) this.#announce(changeNotice("tools"));
    };
    this.#relisting = this.#relisting.then(relist);
  }

  /** Returns whether the list has changed, which its clients have then been told. */
  async #fetch(list: ListName): Promise<boolean> {
    const entries = await this.#use(async (connection) =>
      list === "tools" || connection.capabilities[LISTS[list].capability]
        ? walkList(list, (message) => connection.request(message, { timeout: LIST_MS }))
        : [],
    );
    const isChanged = this.#catalogue.noteList(list, entries);
    if (isChanged && list === "tools") this.#announce(changeNotice(list));
    return isChanged;
  }

  /** From the cache, or else from the server. `isLive` asks the server in any case. */
  async listing(isLive = false): Promise<Listing> {
    if (isLive && this.supervisor.running) await this.#fetch("tools");
    else if (isLive || !this.known) await this.supervisor.use(async () => {});
    return this.known!;
  }

  /** A running server is asked, since few say when these lists change. */
  async list(list: Exclude<ListName, "tools">): Promise<Fields[]> {
    const { capabilities, [list]: entries } = await this.listing();
    if (!capabilities[LISTS[list].capability]) return [];
    if (!entries || this.supervisor.running) await this.#fetch(list);
    return this.known?.[list] ?? [];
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
        return { value: await work(connection) };
      } catch (error) {
        const isGone = isSessionGone(connection, error);
        if (isGone || networkCodeOf(error)) this.supervisor.retire("its session is gone", connection);
        if (isTimeout(error)) void this.#checkAlive(connection);
        if (isGone && !isSecondTry) return undefined;
        throw this.#explained(error, connection);
      }
    });
    return outcome ? outcome.value : this.#use(work, true);
  }

  async #checkAlive(connection: Connection): Promise<void> {
    const method = connection.era === "legacy" ? "ping" : "server/discover";
    await connection.request({ method }, { timeout: PING_MS }).catch((error: unknown) => {
      if (isTimeout(error) && this.#turns.calls.length === 0) this.supervisor.retire("it has hung", connection);
    });
  }

  /** The server's own errors stay as they are. */
  #explained(error: unknown, connection: Connection): unknown {
    if (error instanceof ProtocolError && error.data !== CUT_OFF) return error;
    const { redact, source } = this.#launch;
    const reason = connection.fault ?? reasonOf(error, redact);
    const message = `mcp/${this.name} gave no result: ${reason}. The request may have run, so it was not repeated`;
    return ownErrorIn(error) ?? new LoadoutError("unavailable", message, { path: source.file });
  }

  /** The server sends what the most curious client wants, and each client gets its own share of that. */
  async #lowerLogLevel(connection: Connection, level: string | undefined): Promise<void> {
    const isLower =
      level !== undefined &&
      (this.#logLevel === undefined || LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(this.#logLevel));
    if (!isLower || connection.era === "modern" || !connection.capabilities.logging) return;
    this.#logLevel = level;
    await connection.request({ method: "logging/setLevel", params: { level } }, { timeout: PING_MS }).catch(() => {});
  }

  request(message: Message, call: Call, tool?: McpTool): Promise<Fields> {
    const timeout = Math.min(call.timeout ?? this.#launch.source.server.timeout ?? CALL_MS, 2 ** 31 - 1);
    return this.#use(async (connection) => {
      this.#wasCalled = true;
      await this.#lowerLogLevel(connection, call.logLevel);
      const run = () => relay(connection, { message, call, timeout, tool });
      const result = await this.#turns.run(call, tool?.name ?? message.method, connection.era === "legacy", run);
      this.supervisor.noteSuccess();
      return result;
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
