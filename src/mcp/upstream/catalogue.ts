import { type Fields, sameValue } from "../../system/values.ts";
import { readListing, writeListing } from "../listing-cache.ts";
import type { Listing } from "../types.ts";
import type { ListName } from "./lists.ts";

/** What is known of one server's lists, in memory and in the cache on disk. */
export class Catalogue {
  listing: Listing | undefined;
  #file = "";
  readonly #onChange: (list: ListName) => void;

  constructor(onChange: (list: ListName) => void) {
    this.#onChange = onChange;
  }

  /** A running server knows better than any cache. */
  useFile(file: string, isRunning: boolean): void {
    if (file === this.#file && this.listing) return;
    this.#file = file;
    if (!isRunning) this.listing = readListing(file)?.listing;
  }

  /** For a server that has just started. Its other lists stand until it has been asked for them. */
  noteStart(fresh: Listing): void {
    const old = this.listing;
    const isSame = old !== undefined && sameValue(old.tools, fresh.tools);
    const isSameServer = isSame && sameValue([old.info, old.capabilities], [fresh.info, fresh.capabilities]);
    this.#keep(isSameServer ? { ...old, instructions: fresh.instructions } : fresh);
    if (old && !isSame) this.#onChange("tools");
  }

  /** Returns whether the list differs from the one that was known. */
  noteList(list: ListName, entries: Fields[]): boolean {
    const old = this.listing?.[list];
    if (!this.listing || sameValue(old, entries)) return false;
    this.#keep({ ...this.listing, [list]: entries });
    return old !== undefined;
  }

  forget(lists: ListName[]): void {
    for (const list of lists)
      if (this.listing && list !== "tools") this.listing = { ...this.listing, [list]: undefined };
  }

  #keep(listing: Listing): void {
    this.listing = listing;
    const ifEmpty = (entries?: Fields[]) => (entries?.length === 0 ? entries : undefined);
    const { resources, resourceTemplates } = listing;
    writeListing(this.#file, {
      ...listing,
      resources: ifEmpty(resources),
      resourceTemplates: ifEmpty(resourceTemplates),
    });
  }
}
