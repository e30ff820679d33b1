import { isKeyedKind, splitId } from "../../../hub/items.ts";
import type { ToolNames } from "../../../hub/tool-rows.ts";
import { OWNED_FILE } from "../../../sync/ledger.ts";
import { attempt } from "../../../system/errors.ts";
import { LIMITS } from "../../../system/limits.ts";
import { append, groupBy, unique } from "../../../system/values.ts";
import type { Part } from "../lock.ts";
import { childOf, isUnder, parentOf, type SourceTree } from "../tree.ts";
import { entryOffers } from "./entries.ts";
import { pluginOffer, skillFileIn, skillOffer } from "./folders.ts";
import type { Offer, Troubles } from "./offer.ts";
import { type Plugin, pluginAt, pluginsOf } from "./plugins.ts";
import { proseOffer } from "./prose.ts";
import { spotsIn } from "./spots.ts";

/** What is at one path, read as this kind. */
export function offersAt(tree: SourceTree, kind: Part, path: string, tools: ToolNames, troubles: Troubles): Offer[] {
  const read = () => {
    if (kind === "skill" || kind === "plugin")
      return [(kind === "skill" ? skillOffer : pluginOffer)(tree, tree.real(path))];
    if (isKeyedKind(kind)) return entryOffers(tree, kind, path, tools, troubles);
    return [proseOffer(tree, kind, path, tools)];
  };
  const file = kind === "skill" ? skillFileIn(tree, tree.real(path)) : undefined;
  return attempt(troubles.errors, file ?? path, read) ?? [];
}

/** Of equal items the first is kept, so an original comes before a link to it and before a tool's copy of it. */
const weightOf = (tree: SourceTree, path: string) =>
  (tree.files.get(path)?.link === undefined ? 0 : 2) + (/(?:^|\/)\./.test(path) ? 1 : 0);

/** In a project that has a hub, what sync wrote for the tools only repeats the hub's items. */
function syncedCopies(tree: SourceTree, top: string): Set<string> {
  const ledger = childOf(top, `.loadout/${OWNED_FILE}`);
  const lines = attempt([], ledger, () => tree.text(ledger, LIMITS.ledgerBytes))?.split("\n") ?? [];
  return new Set(
    lines.flatMap((line) => {
      const [path = "", , item = ""] = line.split("\t");
      const copy = childOf(top, path);
      return [copy, parentOf(copy)].map((place) => `${place} ${splitId(item)?.name}`);
    }),
  );
}

/** Every item at or below a path. `described` is a marketplace's entry for a plugin that lives in this source. */
export function discover(
  tree: SourceTree,
  within: string,
  tools: ToolNames,
  troubles: Troubles,
  described?: Plugin,
): Offer[] {
  const top = tree.isFolder(within) ? tree.real(within) : within;
  const { all, problems } = pluginsOf(tree);
  append(
    troubles.errors,
    problems.filter(({ path }) => isUnder(top, path)),
    [...tree.faults].map(([path, message]) => ({ path, message })),
  );
  for (const { root, name, file } of all) {
    if (root !== undefined && isUnder(top, root) && !tree.isFolder(root))
      troubles.errors.push({
        path: file,
        message: `the plugin ${name} is not at ${root}: ${tree.gaps.get(root) ?? "no such folder"}`,
      });
  }
  // Where several plugins have one folder, each has only what it lists.
  const sharing = groupBy(all, ({ root }) => root);
  const isShared = ({ path, key }: Offer) =>
    key === undefined && unique(sharing.get(pluginAt(tree, path)?.root)?.map(({ name }) => name) ?? []).length > 1;
  const copies = syncedCopies(tree, top);
  return spotsIn(tree, top, described ? [...all, described] : all, troubles.warnings)
    .sort((a, b) => weightOf(tree, a.path) - weightOf(tree, b.path) || (a.path < b.path ? -1 : 1))
    .flatMap(({ kind, path, listedBy }) =>
      offersAt(tree, kind, path, tools, troubles).map((offer) => ({
        ...offer,
        plugins: described ? [described.name] : unique([...listedBy, ...(isShared(offer) ? [] : offer.plugins)]),
      })),
    )
    .filter(({ path, name }) => !copies.has(`${path} ${name}`));
}
