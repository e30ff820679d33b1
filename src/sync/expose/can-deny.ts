import { DIALECTS } from "../../targets/dialects/index.ts";
import { locationsOf } from "../../targets/places.ts";
import type { Workspace } from "../workspace.ts";

/** Whether the target's own config can say which tools of a server to leave out. */
export function canDeny({ host, catalogue, site }: Workspace, name: string, target: string, deny: string[]): boolean {
  const entry = { fields: { command: "x", tools: { deny } }, body: "" };
  return locationsOf(host, catalogue.byId(target), site.scope, "mcp").every(({ dialect = "" }) => {
    const draft = DIALECTS[dialect]?.render(entry, { name, own: {} });
    return draft?.losses.every(({ field }) => field !== "tools.deny");
  });
}
