import type { ToolFilter } from "../../../hub/exposure.ts";
import { canDeny } from "../../../sync/expose/can-deny.ts";
import { filterOf } from "../../../sync/expose/delivered.ts";
import { plural } from "../../../system/text.ts";
import { unique } from "../../../system/values.ts";
import type { HeldServer } from "../../bill/types.ts";
import { countOf } from "../../usage/usage.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Effect, Proposal } from "../types.ts";
import { toolsInWords } from "../words.ts";

/** Fewer calls say little about which tools are needed. */
const ENOUGH_CALLS = 5;

/** Only in the targets whose history shows it. */
export function dropTools(subject: Subject, setting: Setting): Proposal[] {
  if (!subject.is("mcp")) return [];
  const { id, held, holdings, uses, workspace } = subject;
  const targets = subject.targetsToGoBy();
  const calls = uses.filter(({ tool }) => tool !== undefined);
  if (targets.length === 0 || calls.length === 0) return [];
  const used = new Set(calls.map(({ tool }) => tool));
  const offered = unique(holdings.flatMap((one) => (one.held as HeldServer).tools.map(({ name }) => name)));
  const drop = offered.filter(
    (name) => !used.has(name) && !subject.isNewTool(name) && !setting.isNamedBySubagent(name),
  );
  if (drop.length === 0 || drop.length === offered.length) return [];

  const item = workspace?.hub.items.get(id);
  const denied = workspace && item?.kind === "mcp" ? filterOf(workspace, item, targets).deny : undefined;
  const deny = [...(denied ?? []), ...drop];
  const needsGateway =
    held.exposure === "direct" &&
    workspace !== undefined &&
    !targets.every((one) => canDeny(workspace, held.name, one, deny));
  const changes: Effect[] = [{ item: id, to: "fewer-tools", drop, targets }];
  if (needsGateway) changes.push({ item: id, to: "exposure", exposure: "gateway" });
  const gateway = needsGateway ? " The others come through the gateway, since not every client can filter." : "";
  const isEverywhere = targets.length === holdings.length && !setting.isNarrowed;
  const place = isEverywhere ? "" : ` in ${toolsInWords(targets)}`;
  return [
    {
      action: "drop-tools",
      subjects: [subject],
      summary: `Drop ${plural(drop.length, "unused tool")} of ${id}${place}, and keep ${offered.length - drop.length}`,
      reason: subject.useInWords,
      doubt: subject.doubtIn(targets) ?? (countOf(calls) < ENOUGH_CALLS ? `under ${ENOUGH_CALLS} calls` : undefined),
      caution: `The model can no longer call them.${gateway}`,
      tools: drop,
      changes,
      exposure: needsGateway ? "gateway" : undefined,
      edit(hub) {
        const { tools } = hub.stated(id);
        const more = (filter?: ToolFilter) => unique([...(filter?.deny ?? []), ...drop]);
        if (isEverywhere) hub.set(id, ["tools", "deny"], more(tools));
        else for (const one of targets) hub.set(id, ["tools", "for", one, "deny"], more(tools?.for?.[one]));
        if (needsGateway) hub.set(id, ["expose"], "gateway");
      },
    },
  ];
}
