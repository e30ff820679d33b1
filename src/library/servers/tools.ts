import { letsThrough, type ToolFilter } from "../../hub/exposure.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { type Server, serverEntries } from "../../hub/servers.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { cachedListing } from "../../mcp/listing-cache.ts";
import { isAllowed } from "../../mcp/present.ts";
import { repairTool } from "../../mcp/repair.ts";
import type { Served } from "../../mcp/types.ts";
import { countTokens } from "../../models/tokens.ts";
import { type ListEdit, listsTask } from "../../sync/list-edit.ts";
import { transact } from "../../sync/run/transaction.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { asMap, sameValue, unique } from "../../system/values.ts";
import { type HeldServer, heldServer, unfilteredIn } from "./held.ts";
import { servedHere } from "./list.ts";

/** What keeps a tool's switch from having effect: a deny with a star, a permission or another hub, or a star in its own name. */
export const LOCKS = ["pattern", "rule", "name"] as const;
type Lock = { by: (typeof LOCKS)[number]; rule?: string };

const denies = (entry: string, tool: string) => !letsThrough({ deny: [entry] }, tool);

/** The filters that a switch edits: that of the server's entry, and that under `items` in the same hub. */
const ownFilters = ({ workspace, item }: HeldServer): [entry: ToolFilter, items: ToolFilter] => [
  (item.fields as Server).tools ?? {},
  workspace.hub.settings.stated.get(item.id)?.tools ?? {},
];

function lockOn(held: HeldServer, served: Served, tool: string): Lock | undefined {
  if (tool.includes("*")) return { by: "name" };
  const own = ownFilters(held);
  const pattern = own.flatMap(({ deny = [] }) => deny).find((entry) => entry.includes("*") && denies(entry, tool));
  if (pattern) return { by: "pattern", rule: pattern };
  const stopping = (filters: ToolFilter[]) => filters.filter((filter) => !letsThrough(filter, tool)).length;
  return stopping(served.filters) > stopping(own) ? { by: "rule" } : undefined;
}

const knownTools = (host: Host, served: Served) => (served.isTrusted ? cachedListing(host, served)?.tools : undefined);

/** Every tool that the server offered when it last ran, those that are off too. It starts nothing. */
export function serverTools(host: Host, options: Narrowing, name: string) {
  const held = heldServer(host, options, name);
  const { workspace, item } = held;
  const served = servedHere(host, options, name);
  const known = knownTools(host, served);
  const byTarget = Object.entries(workspace.hub.settings.items.get(item.id)?.tools?.for ?? {});
  const tools = (known ?? []).map(repairTool).map(({ name: tool, description, inputSchema }) => ({
    name: tool,
    description: typeof description === "string" ? description : "",
    inputSchema: asMap(inputSchema),
    tokens: countTokens(JSON.stringify({ name: tool, description, inputSchema })),
    enabled: isAllowed(served, tool),
    locked: lockOn(held, served, tool),
    off_in: byTarget.flatMap(([target, filter]) => (letsThrough(filter, tool) ? [] : target)),
  }));
  const unfiltered = served.exposure === "direct" ? unfilteredIn(held) : [];
  return { listed: known !== undefined, tools, unfiltered };
}

/** Only the lists that change. Off goes into `deny`, so that a tool which the server gains later is treated as before. */
function editsOf(at: string[], { allow, deny = [] }: ToolFilter, on: string[], off: string[]): ListEdit[] {
  const missing = on.filter((tool) => !letsThrough({ allow }, tool));
  const denied = [...deny.filter((entry) => !on.some((tool) => denies(entry, tool))), ...off];
  return [
    ...(missing.length > 0 ? [{ path: [...at, "tools", "allow"], names: [...allow!, ...missing] }] : []),
    ...(sameValue(denied, deny) ? [] : [{ path: [...at, "tools", "deny"], names: denied }]),
  ];
}

function refuseUnfit(host: Host, held: HeldServer, served: Served, tool: string): void {
  if (!knownTools(host, served)?.some(({ name }) => name === tool))
    throw new LoadoutError("not-found", `${held.item.id} is not known to have a tool named ${tool}`);
  const lock = lockOn(held, served, tool);
  if (!lock) return;
  const why = {
    pattern: `the pattern ${lock.rule} denies it`,
    rule: "a permission, or the project's loadout.yaml, denies it",
    name: "a filter would take the * in its name for a pattern",
  };
  throw new LoadoutError("invalid", `${tool} cannot be switched, since ${why[lock.by]}`, { path: held.item.file });
}

/** Switches tools of one server in the hub that holds it. */
export async function switchTools(host: Host, options: Narrowing, name: string, asked: string[], turnsOn: boolean) {
  const { errors } = await transact(host, "mcp tools", () => {
    const held = heldServer(host, options, name);
    const { workspace, item } = held;
    const served = servedHere(host, options, name);
    const tools = unique(asked).filter((tool) => isAllowed(served, tool) !== turnsOn);
    for (const tool of asked) refuseUnfit(host, held, served, tool);
    const [on, off] = turnsOn ? [tools, []] : [[], tools];
    const [ofEntry, ofItems] = ownFilters(held);
    const entries = serverEntries(parseConfig("yaml", workspace.file(item.file).text ?? ""));
    const { at } = entries.find((entry) => entry.at.at(-1) === name)!;
    // A team's entry is read-only, so its tools go off among one's own switches.
    const [offInEntry, offInItems] = item.team ? [[], off] : [off, []];
    const tasks = [
      ...listsTask(workspace, item.id, item.file, editsOf(at, ofEntry, on, offInEntry)),
      ...listsTask(
        workspace,
        item.id,
        settingsPath(workspace.site),
        editsOf(["items", item.id], ofItems, on, offInItems),
      ),
    ];
    return { hubs: [{ workspace, tasks }] };
  });
  return { errors };
}
