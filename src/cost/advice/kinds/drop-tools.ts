import { filterOf } from "../../../sync/expose/delivered.ts";
import type { Host } from "../../../system/host.ts";
import { plural } from "../../../system/text.ts";
import { unique } from "../../../system/values.ts";
import { DIALECTS } from "../../../targets/dialects/index.ts";
import { locationsOf } from "../../../targets/places.ts";
import type { Change, HeldServer } from "../../bill/types.ts";
import { countOf } from "../../usage/usage.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";

/** Fewer calls say little about which tools are needed. */
const FEWEST_CALLS = 5;

/** Whether the target's own config can say which tools to leave out. */
function canDeny(host: Host, { workspace, held }: Subject<HeldServer>, target: string, deny: string[]): boolean {
  const locations = workspace ? locationsOf(host, workspace.catalogue.byId(target), held.scope, "mcp") : [];
  const entry = { fields: { command: "x", tools: { deny } }, body: "" };
  return locations.every(({ dialect = "" }) => {
    const draft = DIALECTS[dialect]?.render(entry, { name: held.name, own: {} });
    return draft?.losses.every(({ field }) => field !== "tools.deny");
  });
}

export function dropTools(subject: Subject, setting: Setting): Proposal[] {
  if (!subject.is("mcp") || subject.provenTargets.length === 0) return [];
  const { id, held, holdings, uses } = subject;
  const calls = uses.filter(({ tool }) => tool !== undefined);
  if (countOf(calls) < FEWEST_CALLS) return [];
  const used = new Set(calls.map(({ tool }) => tool));
  const offered = unique(holdings.flatMap((one) => (one.held as HeldServer).tools.map(({ name }) => name)));
  const drop = offered.filter((name) => !used.has(name) && !setting.isNamedBySubagent(name));
  if (drop.length === 0 || drop.length === offered.length) return [];

  const item = subject.workspace?.hub.items.get(id);
  const denied = item?.kind === "mcp" ? filterOf(subject.workspace!, item).deny : undefined;
  const deny = [...(denied ?? []), ...drop];
  const needsGateway =
    held.exposure === "direct" && !subject.targets.every((target) => canDeny(setting.host, subject, target, deny));
  const changes: Change[] = [{ item: id, to: "fewer-tools", drop }];
  if (needsGateway) changes.push({ item: id, to: "exposure", exposure: "gateway" });
  const gateway = needsGateway ? " The others come through the gateway, since not every client can filter." : "";
  return [
    {
      action: "drop-tools",
      subjects: [subject],
      summary: `Drop ${plural(drop.length, "unused tool")} of ${id}, and keep ${offered.length - drop.length}`,
      reason: subject.useInWords,
      caution: `The model can no longer call them.${gateway}`,
      tools: drop,
      changes,
      exposure: needsGateway ? "gateway" : undefined,
      edit(hub) {
        hub.set(id, ["tools", "deny"], unique([...(hub.stated(id).tools?.deny ?? []), ...drop]));
        if (needsGateway) hub.set(id, ["expose"], "gateway");
      },
    },
  ];
}
