import { type ItemFilter, type Listed, passes } from "../../hub/listing.ts";
import { type Narrowing, type Site, sitesThere } from "../../hub/locate.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { indexPath, openIndex, type SearchIndex } from "./index-file.ts";
import { bestMatches } from "./rank.ts";

export interface Query extends Narrowing, ItemFilter {
  text: string;
  limit: number;
}

export interface Found {
  /** The best matches first, up to the limit. */
  items: Listed[];
  hasMore: boolean;
  errors: Problem[];
}

/** `indexes` are the user's and then the project's, whose item stands in for the user's of the same name. */
function answer(indexes: SearchIndex[], query: Query): Found {
  const overruled = new Set(indexes[1]?.ids());
  const items: Listed[] = [];
  for (const { collection, position } of bestMatches(indexes, query.text)) {
    const listing = collection.listing(position);
    const isOverruled = collection === indexes[0] && overruled.has(`${listing.listed.kind}/${listing.listed.name}`);
    if (!isOverruled && passes(listing, collection.head.reach, query) && items.push(listing.listed) > query.limit)
      break;
  }
  const errors = indexes.flatMap(({ head }) => head.errors);
  return { items: items.slice(0, query.limit), hasMore: items.length > query.limit, errors };
}

/** `build` gives the index of a hub that has no current one. If it gives none, there is no answer. */
export function withIndexes<T, Lack extends undefined>(
  host: Host,
  narrowing: Narrowing,
  build: (host: Host, site: Site) => SearchIndex | Lack,
  work: (indexes: SearchIndex[]) => T,
): T | Lack {
  const opened: (() => void)[] = [];
  try {
    const indexes: SearchIndex[] = [];
    for (const site of sitesThere(host, narrowing)) {
      const stored = openIndex(indexPath(host, site.dir), site.dir);
      if (stored) opened.push(stored.close);
      const index = stored?.index ?? build(host, site);
      if (index === undefined) return index;
      indexes.push(index);
    }
    return work(indexes);
  } finally {
    for (const close of opened) close();
  }
}

export const search = <Lack extends undefined>(
  host: Host,
  query: Query,
  build: (host: Host, site: Site) => SearchIndex | Lack,
) => withIndexes<Found, Lack>(host, query, build, (indexes) => answer(indexes, query));
