import { join } from "node:path";
import { writeOf } from "../../sync/plan/compare-value.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { stringifyYaml } from "../../system/edit/yaml.ts";
import { gitIgnored } from "../../system/git.ts";
import { groupBy, unique } from "../../system/values.ts";
import type { Guard } from "./haul.ts";
import type { Move } from "./move.ts";

export const PERMISSIONS = "permissions";
const VERDICTS = ["allow", "ask", "deny"] as const;

const slotOf = (list: string, rule: string) => ({ key: [list], entry: { "": rule } });

/** Adds the store's rules to the hub's. One on which the hub has another verdict is a conflict. */
export function takePermissions(move: Move): void {
  const { workspace, haul } = move;
  const { host, site } = workspace;
  const path = join(site.dir, `${PERMISSIONS}.yaml`);
  const sources = unique(haul.guards.map((guard) => guard.path));
  const ignored = site.root
    ? gitIgnored(
        host,
        site.root,
        sources.map((source) => workspace.disk.real(source)),
      )
    : new Set();
  const isPrivate = (source: string) => ignored.has(workspace.disk.real(source));
  for (const source of sources.filter(isPrivate))
    haul.skip(PERMISSIONS, source, "git ignores it, so it stays out of the project's hub");

  haul.try(path, () => {
    const file = workspace.file(path);
    const isIn = (list: string, rule: string) => file.get(slotOf(list, rule)) !== undefined;
    const isNew = ({ list, rule, path: source }: Guard) => {
      if (isPrivate(source) || isIn(list, rule)) return false;
      const other = list === "paths" ? undefined : VERDICTS.find((verdict) => isIn(verdict, rule));
      const hint = `The hub's stays. To take this one, move it to ${list} in ${path}.`;
      if (other)
        move.conflicts.push({ path: source, item: PERMISSIONS, reason: `${rule} is under ${other} in the hub`, hint });
      return !other;
    };
    const fresh = haul.guards.filter(isNew);
    if (fresh.length === 0) return;
    const lists = [...groupBy(fresh, ({ list }) => list)].map(
      ([list, guards]) => [list, unique(guards.map(({ rule }) => rule))] as const,
    );
    const writes =
      file.text === undefined
        ? [writeOf(workspace, path, WHOLE, stringifyYaml(Object.fromEntries(lists)))]
        : lists.flatMap(([list, rules]) => rules.map((rule) => writeOf(workspace, path, slotOf(list, rule), rule)));
    const what = {
      item: PERMISSIONS,
      kind: PERMISSIONS,
      name: PERMISSIONS,
      sources: unique(fresh.map((guard) => guard.path)),
    } as const;
    move.take(what, { path, writes, action: file.text === undefined ? "create" : "update" });
  });
}
