import { type Fields, sameValue } from "../../system/values.ts";
import { readListing, writeListing } from "../listing-cache.ts";
import type { Listing } from "../types.ts";
import type { Connection, Message } from "./connection.ts";
import { type ListName, LISTS, walkList } from "./lists.ts";
import { changeNotice } from "./notices.ts";
import type { Supervisor } from "./supervisor.ts";

const LIST_MS = 30_000;

interface Listable {
  supervisor: Supervisor;
  use<T>(work: (connection: Connection) => Promise<T>): Promise<T>;
  /** Tells all of its clients. */
  announce(notification: Message): void;
}

/** Keeps one server's lists up to date, in memory and in the cache on disk. */
export class Catalogue {
  known: Listing | undefined;
  readonly #server: Listable;
  #file = "";
  #relisting: Promise<unknown> = Promise.resolve();
  #isRelistQueued = false;

  constructor(server: Listable) {
    this.#server = server;
  }

  /** A running server knows better than any cache. */
  useFile(file: string): void {
    if (file === this.#file && this.known) return;
    this.#file = file;
    if (!this.#server.supervisor.running) this.known = readListing(file)?.listing;
  }

  /** For a server that has just started. Its other lists stand until it has been asked for them. */
  noteStart(fresh: Listing): void {
    const old = this.known;
    const isSame = old !== undefined && sameValue(old.tools, fresh.tools);
    const isSameServer = isSame && sameValue([old.info, old.capabilities], [fresh.info, fresh.capabilities]);
    this.#keep(isSameServer ? { ...old, instructions: fresh.instructions } : fresh);
    if (old && !isSame) this.#server.announce(changeNotice("tools"));
  }

  async listing(isLive = false): Promise<Listing> {
    const { supervisor } = this.#server;
    if (isLive && supervisor.running) await this.#fetch("tools");
    else if (isLive || !this.known) await supervisor.use(async () => {});
    return this.known!;
  }

  /** A running server is asked, since few say when these lists change. */
  async list(list: Exclude<ListName, "tools">): Promise<Fields[]> {
    const { capabilities, [list]: entries } = await this.listing();
    if (!capabilities[LISTS[list].capability]) return [];
    if (!entries || this.#server.supervisor.running) await this.#fetch(list);
    return this.known?.[list] ?? [];
  }

  /** For when they may have changed unannounced. Returns whether they have. It starts no server. */
  async checkTools(): Promise<boolean> {
    return this.#server.supervisor.isActive && this.#fetch("tools").catch(() => false);
  }

  /** Returns whether the notice is of a change to a list. */
  hear(notification: Message): boolean {
    const lists = (Object.keys(LISTS) as ListName[]).filter((one) => changeNotice(one).method === notification.method);
    if (lists.includes("tools")) this.#relist();
    else if (lists.length > 0) {
      for (const list of lists) this.known &&= { ...this.known, [list]: undefined };
      this.#server.announce(notification);
    }
    return lists.length > 0;
  }

  /** A burst of notices costs two listings at most. */
  #relist(): void {
    if (this.#isRelistQueued) return;
    this.#isRelistQueued = true;
    const relist = async () => {
      this.#isRelistQueued = false;
      // A tool may have changed in what it does alone, so the notice of a running server is always passed on.
      const wasRunning = this.#server.supervisor.running !== undefined;
      if (!(await this.checkTools()) && wasRunning) this.#server.announce(changeNotice("tools"));
    };
    this.#relisting = this.#relisting.then(relist);
  }

  /** Returns whether the list has changed. A change to the tools is announced. */
  async #fetch(list: ListName): Promise<boolean> {
    const entries = await this.#server.use(async (connection) =>
      list === "tools" || connection.capabilities[LISTS[list].capability]
        ? walkList(list, (message) => connection.request(message, { timeout: LIST_MS }))
        : [],
    );
    if (!this.known || sameValue(this.known[list], entries)) return false;
    this.#keep({ ...this.known, [list]: entries });
    if (list === "tools") this.#server.announce(changeNotice(list));
    return true;
  }

  #keep(listing: Listing): void {
    this.known = listing;
    const ifEmpty = (entries?: Fields[]) => (entries?.length === 0 ? entries : undefined);
    const { resources, resourceTemplates } = listing;
    writeListing(this.#file, {
      ...listing,
      resources: ifEmpty(resources),
      resourceTemplates: ifEmpty(resourceTemplates),
    });
  }
}
