import { join } from "node:path";
import { listPrompts } from "../../context/prompts/listing.ts";
import { isByproduct } from "../../hub/callables/files.ts";
import { ALL_KINDS, type AnyKind, FOLDERS } from "../../hub/items.ts";
import { type Listed, type Listing, passes } from "../../hub/listing.ts";
import { type Narrowing, type Site, sitesThere } from "../../hub/locate.ts";
import { foldersIn } from "../../hub/walk.ts";
import { reachOf, withCallableListings } from "../../sync/inventory.ts";
import { Disk } from "../../system/disk.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { squashed } from "../../system/text.ts";
import { groupBy, uniqueBy } from "../../system/values.ts";
import { buildIndex } from "../search/indexer.ts";
import { bestMatches, rank } from "../search/rank.ts";
import { withIndexes } from "../search/search.ts";
import { withSomeSkills } from "./some-skills.ts";

export type Named = Pick<Listed, "kind" | "name" | "scope">;

export interface Filter {
  text?: string;
  tag?: string;
  target?: string;
  enabled?: boolean;
}

export const keyOf = ({ scope, kind, name }: Named) => `${scope} ${kind}/${name}`;

export const promptsOf = (site: Site): Listing[] => listPrompts([site], {}).items.map((listed) => ({ listed }));

const place = (kind: AnyKind) => ALL_KINDS.indexOf(kind);
const inOrder = (all: Named[]) =>
  uniqueBy(all, keyOf).sort(
    (a, b) => place(a.kind) - place(b.kind) || (a.name === b.name ? 0 : a.name < b.name ? -1 : 1),
  );

const skillFolders = (site: Site) =>
  foldersIn(new Disk(site.root), join(site.dir, FOLDERS.skill), []).flatMap(({ name }) =>
    isByproduct(name) ? [] : name,
  );

/** Every item, and those that cannot be read. A skill is known by its folder alone. */
export function everyItem(host: Host, sites: Site[]): Named[] {
  return inOrder(
    sites.flatMap((site) => {
      const workspace = withSomeSkills(host, site, []);
      const listings = [...withCallableListings(workspace, []), ...promptsOf(site)];
      const broken = [...workspace.hub.broken].flatMap((id) => {
        const [kind, ...rest] = id.split("/");
        return rest.length > 0 ? { kind: kind as AnyKind, name: rest.join("/"), scope: site.scope } : [];
      });
      const skills = skillFolders(site).map((name) => ({ kind: "skill", name, scope: site.scope }) as const);
      return [...listings.map(({ listed }) => listed), ...broken, ...skills];
    }),
  );
}

/** What the search index leaves out: prompts, and callable skills that are nothing else. */
function unindexed(host: Host, site: Site, indexed: Set<string>) {
  const rest = skillFolders(site).filter((name) => !indexed.has(`skill/${name}`));
  const workspace = withSomeSkills(host, site, rest);
  const listings = [...withCallableListings(workspace, []), ...promptsOf(site)];
  return {
    reach: reachOf(workspace),
    listings: listings.filter(({ listed }) => !indexed.has(`${listed.kind}/${listed.name}`)),
  };
}

/** With a text: those that have it in their names, so that one letter already finds something, and then the best of the rest. */
export function matchingItems(host: Host, hubs: Narrowing, { text = "", enabled, ...filter }: Filter): Named[] {
  return withIndexes<Named[], never>(host, hubs, buildIndex, (indexes) => {
    const shelves = sitesThere(host, hubs).map((site, at) => {
      const index = indexes[at]!;
      const indexed = index.listings();
      const { reach, listings } = unindexed(host, site, new Set(index.ids()));
      const fitting = [...indexed, ...listings].filter(
        (listing) => passes(listing, reach, filter) && (enabled ?? listing.listed.enabled) === listing.listed.enabled,
      );
      return { indexed, others: listings.map(({ listed }) => listed), fitting: fitting.map(({ listed }) => listed) };
    });
    const fitting = new Set<Named>(shelves.flatMap((shelf) => shelf.fitting));
    const typed = squashed(text);
    const named = inOrder([...fitting].filter(({ name }) => squashed(name).includes(typed)));
    if (typed === "") return named;
    const ranked = [
      ...named.filter(({ name }) => squashed(name).startsWith(typed)),
      ...named,
      ...bestMatches(indexes, text).map(
        ({ collection, position }) => shelves[indexes.indexOf(collection)]!.indexed[position]!.listed,
      ),
      ...rank(
        shelves.flatMap(({ others }) => others),
        text,
      ),
    ];
    return [...new Set(ranked)].filter((one) => fitting.has(one));
  });
}

/** The tags in use, the commonest first, and every fault in the hubs. It leaves the search index ready. */
export function overview(host: Host, hubs: Narrowing) {
  const { listings, errors } = withIndexes<{ listings: Listing[]; errors: Problem[] }, never>(
    host,
    hubs,
    buildIndex,
    (indexes) => ({
      listings: indexes.flatMap((index) => index.listings()),
      errors: indexes.flatMap(({ head }) => head.errors),
    }),
  );
  const used = groupBy(
    listings.flatMap(({ listed }) => listed.tags),
    (tag) => tag.toLowerCase(),
  );
  const tags = [...used].map(([tag, uses]) => ({ tag, items: uses.length })).sort((a, b) => b.items - a.items);
  return { tags, errors };
}
