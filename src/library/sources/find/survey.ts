import { posix } from "node:path";
import { slug } from "../../../hub/items.ts";
import { type Origin, wholeHash } from "../../../hub/origin.ts";
import type { ToolNames } from "../../../hub/tool-rows.ts";
import { attempt, LoadoutError, type Problem, toProblem } from "../../../system/errors.ts";
import { freeName } from "../../../system/text.ts";
import { append, defined, groupBy, unique, valueAt } from "../../../system/values.ts";
import { describeSource, github, isPath } from "../address.ts";
import type { Fetched, Fetcher } from "../fetch/fetcher.ts";
import { textIn } from "../header.ts";
import { inParallel } from "../../../system/parallel.ts";
import { usesPluginRoot } from "../plugin-root.ts";
import { childOf, innerPath, isUnder, parentOf } from "../tree.ts";
import { discover } from "./discover.ts";
import type { Offer, Troubles } from "./offer.ts";
import { type Plugin, pluginsOf } from "./plugins.ts";

/** An offer with the source that it is in, and a name that no other of its listing has. */
export interface Listed extends Fetched {
  offer: Offer;
  name: string;
}

export const idOf = ({ offer, name }: Listed) => `${offer.kind}/${name}`;

/** A problem at a path in a source, as people can find it. */
export const placed = (origin: Origin, problem: Problem): Problem => ({
  ...problem,
  path: childOf(describeSource(origin).replace(/\/$/, ""), problem.path),
});

export function offersIn(fetched: Fetched, tools: ToolNames, troubles: Troubles, described?: Plugin): Listed[] {
  const { origin, tree } = fetched;
  const path = origin.path ?? "";
  if (!tree.isFolder(path) && !tree.file(path) && !tree.faults.has(path))
    throw new LoadoutError("invalid", `the source has no ${path}`, { path: describeSource(origin) });
  const own: Troubles = { errors: [], warnings: [] };
  const offers = discover(tree, path, tools, own, described);
  for (const sort of ["errors", "warnings"] as const)
    append(
      troubles[sort],
      own[sort].map((problem) => placed(origin, problem)),
    );
  return offers.map((offer) => ({ ...fetched, offer, name: offer.name }));
}

/** The plugins of a marketplace that live in other sources. */
export const pluginsElsewhere = ({ origin, tree }: Fetched) =>
  pluginsOf(tree).all.filter(({ root, file }) => root === undefined && isUnder(origin.path ?? "", file));

async function originOf({ name, manifest }: Plugin, marketplace: Origin, fetcher: Fetcher): Promise<Origin> {
  const field = (key: string) => textIn(valueAt(manifest.source, [key]));
  const refuse = (reason: string) => new LoadoutError("invalid", `the plugin ${name} is refused: ${reason}`);
  const sort = field("source") ?? field("type");
  if (sort === "command") throw refuse("its source is a command, and nothing from a source is run");
  if (sort === "npm")
    return { type: "archive", source: await fetcher.npmArchive(field("package") ?? "", field("version")), path: "" };
  const address = field("repo") ?? field("url");
  if (!address || !["github", "url", "git", "git-subdir", "archive"].includes(sort ?? ""))
    throw refuse("its source is not a path, a repository, an archive or a package");
  const source = /^\w[\w-]*\/[\w.-]+$/.test(address) ? github(address) : address;
  const origin: Origin = { type: sort === "archive" ? "archive" : "git", source };
  const isLocal = (one: Origin) => isPath(one) || /^file:/i.test(one.source);
  if (isLocal(origin) && !isLocal(marketplace))
    throw refuse("a marketplace from elsewhere may not name a path on this machine");
  // The marketplace vouches for that commit alone, so updates stay on it.
  return defined({ ...origin, ref: field("sha") ?? field("ref"), path: innerPath(field("path") ?? "") });
}

/** A plugin that cannot be fetched is an error of its own, and the others go on. */
export async function offersElsewhere(
  from: Origin,
  plugins: Plugin[],
  fetcher: Fetcher,
  tools: ToolNames,
  troubles: Troubles,
) {
  const found = await inParallel(plugins, async (plugin) => {
    try {
      const origin = await originOf(plugin, from, fetcher);
      const tree = await fetcher.tree(origin, undefined, textIn(valueAt(plugin.manifest.source, ["sha256"])));
      return offersIn({ origin, tree }, tools, troubles, { ...plugin, file: "", root: origin.path });
    } catch (error) {
      troubles.errors.push(toProblem(error, placed(from, { path: plugin.file, message: "" }).path));
      return [];
    }
  });
  return found.flat();
}

/** Two plugins' hooks may read the same and still run different scripts. */
function meaningOf({ offer, origin }: Listed): string {
  const content = attempt([], "", () => offer.read([]));
  if (!content) return `${origin.source} ${offer.path}`;
  return (
    wholeHash(content) + (content.some(({ data }) => usesPluginRoot(data)) ? `${origin.source} ${offer.root}` : "")
  );
}

/** Of equal items with one name, one stays. Of different ones, each after the first is named after where it is. */
export function withDistinctNames(all: Listed[]): Listed[] {
  const keyOf = (listed: Listed) => idOf(listed).toLowerCase();
  const taken = new Set(all.map(keyOf));
  return [...groupBy(all, keyOf).values()].flatMap((group) => {
    if (group.length === 1) return group;
    return [...groupBy(group, meaningOf).values()].map((equals, index) => {
      const first = equals[0]!;
      const listed = {
        ...first,
        offer: { ...first.offer, plugins: unique(equals.flatMap(({ offer }) => offer.plugins)) },
      };
      if (index === 0) return listed;
      const folders = parentOf(first.offer.path).split("/");
      const place =
        first.offer.plugins[0] ?? folders.findLast((one) => !/^(?:skills|agents|commands|rules|hooks|)$/i.test(one));
      const stem = posix.join(
        posix.dirname(first.name),
        `${slug(place ?? first.tree.name)}-${posix.basename(first.name)}`,
      );
      listed.name = freeName(stem, (name) => taken.has(keyOf({ ...first, name })));
      taken.add(keyOf(listed));
      return listed;
    });
  });
}
