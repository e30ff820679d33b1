import { join } from "node:path";
import {
  EFFECTS,
  listsAt,
  loadPermissions,
  PERMISSIONS,
  PERMISSIONS_FILE,
  readPermissions,
} from "../../hub/permissions.ts";
import { maskText } from "../../hub/tokens.ts";
import { writeOf } from "../../sync/plan/compare-value.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { stringifyYaml } from "../../system/edit/yaml.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { gitIgnored } from "../../system/git.ts";
import { type Fields, groupBy, unique } from "../../system/values.ts";
import type { Guard } from "./haul.ts";
import type { Move } from "./move.ts";

function withoutIgnored({ workspace: { host, site, disk }, haul }: Move): Guard[] {
  const sources = unique(haul.guards.map(({ path }) => path));
  const ignored = site.root
    ? gitIgnored(
        host,
        site.root,
        sources.map((path) => disk.real(path)),
      )
    : undefined;
  const hidden = sources.filter((path) => ignored?.has(disk.real(path)));
  for (const path of hidden) haul.skip(PERMISSIONS, path, "git ignores it, so it stays out of the project's hub");
  return haul.guards.filter(({ path }) => !hidden.includes(path));
}

/** Adds the store's rules to the hub's. One on which the hub has another verdict is a conflict. */
export function takePermissions(move: Move): void {
  const { workspace, haul } = move;
  const { site, disk, catalogue } = workspace;
  const path = join(site.dir, PERMISSIONS_FILE);
  const stated = haul.guards.length > 0 && loadPermissions(site, disk, catalogue, haul.errors);
  if (!stated) return;
  const verdicts = new Map(
    EFFECTS.toReversed().flatMap((effect) => stated[effect].map(({ text }) => [text, effect] as const)),
  );

  const fresh = withoutIgnored(move).filter((guard) => {
    const { list, rule, path: source } = guard;
    const effect = list === "paths" ? "deny" : list;
    // One entry that the hub cannot read would stop its whole file.
    const faults: Problem[] = [];
    const rules = attempt(
      faults,
      source,
      () => readPermissions(path, stringifyYaml({ [list]: [rule] }), site.scope, catalogue)[effect],
    );
    const other = rules?.map(({ text }) => verdicts.get(text)).find((verdict) => verdict && verdict !== effect);
    if (!rules) haul.skip(PERMISSIONS, source, `${maskText(rule)}: ${faults[0]!.message}`);
    else if (other) {
      const hint = `The hub's stays. To take this one, move it to ${list} in ${path}.`;
      move.conflicts.push({
        path: source,
        item: PERMISSIONS,
        reason: `${maskText(rule)} is under ${other} in the hub`,
        hint,
      });
    } else move.heldGuards.push(guard);
    return !other && rules?.some(({ text }) => !verdicts.has(text));
  });
  if (fresh.length === 0) return;

  haul.try(path, () => {
    const file = workspace.file(path);
    const at = listsAt(file.get({ key: [] }) as Fields);
    const lists = [...groupBy(fresh, ({ list }) => list)].map(
      ([list, guards]) => [list, unique(guards.map(({ rule }) => rule))] as const,
    );
    const writes =
      file.text === undefined
        ? [writeOf(workspace, path, WHOLE, stringifyYaml(Object.fromEntries(lists)))]
        : lists.flatMap(([list, rules]) =>
            rules.map((rule) => writeOf(workspace, path, { key: [...at, list], entry: { "": rule } }, rule)),
          );
    const sources = unique(fresh.map((guard) => guard.path));
    move.take(
      { item: PERMISSIONS, kind: PERMISSIONS, name: PERMISSIONS, sources },
      { path, writes, action: file.text === undefined ? "create" : "update" },
    );
  });
}
