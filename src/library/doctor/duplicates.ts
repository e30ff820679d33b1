import type { Sighting } from "../../sync/adopt/found.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { shortenHome } from "../../system/host.ts";
import { groupBy, unique } from "../../system/values.ts";
import type { Reader } from "../../targets/places.ts";
import type { Tool } from "../../targets/tool.ts";
import { type Finding, nameSome, nameTools, type Severity } from "../lint/finding.ts";

export interface Copy extends Sighting {
  workspace: Workspace;
}

/** The copies of one item that a tool reads. Links to one folder count once, as they do for the tools. */
function seenBy(tool: string, copies: Copy[]): { copy: Copy; reader: Reader }[] {
  const seen = copies.flatMap((copy) => {
    const { place, path, slot, workspace } = copy;
    const reader = place.readers.find((by) => by.tool.id === tool && by.role !== "fallback" && by.role !== "shadowed");
    const real = attempt([], path, () => workspace.disk.real(path));
    return reader ? [[`${real}\0${slotId(slot)}`, { copy, reader }] as const] : [];
  });
  return [...new Map(seen).values()];
}

/** What a tool makes of several copies. Nothing is amiss if it lists one of the equal copies that sync made. */
function outcome(
  tool: Tool,
  seen: { copy: Copy; reader: Reader }[],
): { severity: Severity; effect: string } | undefined {
  const copies = seen.map(({ copy }) => copy);
  const { kind } = copies[0]!;
  const isAcrossScopes = unique(copies.map(({ workspace }) => workspace)).length > 1;
  const isMerged = tool.mergesIdentical && !isAcrossScopes && copies.every(({ place }) => place.shape === "document");
  if (kind === "rule") return isMerged ? undefined : { severity: "warning", effect: "each is sent to the model" };
  const clash = isAcrossScopes ? tool.onNameClash?.[kind] : undefined;
  if (clash) return { severity: "warning", effect: clash };
  if (kind === "skill" && tool.repeatsSkills === "twice") return { severity: "warning", effect: "each is listed" };
  if ((kind === "skill" && tool.repeatsSkills) || seen.some(({ reader }) => reader.role === "beside"))
    return { severity: "info", effect: "each may be listed" };
  const isSyncs = !isAcrossScopes && copies.every(({ claims }) => claims.length > 0);
  return isSyncs ? undefined : { severity: "info", effect: "one hides the other" };
}

/** Items that one of `tools` finds in more than one place, whoever put them there. */
export function checkDuplicates(copies: Copy[], tools: Tool[]): Finding[] {
  const groups = [...groupBy(copies, ({ id }) => id)].filter(([, group]) => group.length > 1);
  return groups.flatMap(([id, group]) => {
    const cases = tools.flatMap((tool) => {
      const seen = seenBy(tool.id, group);
      const result = seen.length > 1 ? outcome(tool, seen) : undefined;
      const where = seen.map(({ copy }) => shortenHome(copy.workspace.host, copy.path));
      return result ? { ...result, tool: tool.id, where, seen: seen.map(({ copy }) => copy) } : [];
    });
    return [...groupBy(cases, ({ effect, where }) => `${effect}\0${where.join("\0")}`).values()].map(
      (alike): Finding => {
        const { severity, effect, where, seen } = alike[0]!;
        const stray = seen.findLast(({ claims }) => claims.every(({ original }) => original));
        const times = seen.length === 2 ? "twice" : `${seen.length} times`;
        return {
          severity,
          rule: "duplicate",
          path: (stray ?? seen.at(-1)!).path,
          item: id,
          message: `${id} is seen ${times} by ${nameTools(alike.map(({ tool }) => tool))}, in ${nameSome(unique(where))}: ${effect}`,
          hint: stray
            ? "Delete or rename the copy that you do not need; the next sync brings it back if a tool relies on it."
            : "Keep it in one hub, or narrow its `targets` under `items` in loadout.yaml.",
        };
      },
    );
  });
}
