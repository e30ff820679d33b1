import { type Exposure, EXPOSURES } from "../../hub/exposure.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { allowedTools, isAllowed } from "../../mcp/present.ts";
import type { Served } from "../../mcp/types.ts";
import type { Host } from "../../system/host.ts";
import { recallServer } from "./ask.ts";
import { billOf } from "./bill.ts";
import { withChanges } from "./change.ts";
import { priceInventory } from "./price.ts";
import type { HeldServer, Inventory } from "./types.ts";

type Costs = Map<Exposure, { target: string; tokens: number }[]>;

/**
 * For each `expose`, what a server adds to every request of each tool that has it. Empty until its tools are known.
 * The `unfiltered` targets get the tools that are switched off too, unless Loadout serves them.
 */
export async function exposureCosts(
  host: Host,
  options: Narrowing,
  served: Served,
  unfiltered: string[],
): Promise<Costs> {
  const { listing } = await recallServer(host, served);
  if (!listing) return new Map();
  const item = `mcp/${served.name}`;
  // The last filter is what the permissions deny, which reaches a tool by another way.
  const permitted = allowedTools({ filters: served.filters.slice(-1) }, listing);

  function asExposed(held: HeldServer, target: string, how: Exposure): HeldServer {
    // A tool's own copy of the entry may be spelled otherwise, and then has a cache of its own.
    if (held.listing && held.exposure === how) return held;
    const kept = (held.listing ? held.tools : listing!.tools).filter(({ name }) => isAllowed(served, name));
    const tools = how === "direct" && unfiltered.includes(target) ? permitted : kept;
    return { ...held, listing: held.listing ?? listing, tools, unknown: undefined };
  }

  function costOf(inventory: Inventory, exposure: Exposure) {
    const { target } = inventory;
    const items = inventory.items.map((held) =>
      held.id === item && held.kind === "mcp" ? asExposed(held, target, exposure) : held,
    );
    const { total } = priceInventory(withChanges({ ...inventory, items }, [{ item, to: "exposure", exposure }]));
    const without = priceInventory(withChanges(inventory, [{ item, to: "removed" }])).total;
    return { target, tokens: Math.max(total - without, 0) };
  }

  const { targets } = await billOf(host, { ...options, isFromCache: true });
  const holders = targets.flatMap(({ inventory }) => (inventory.items.some(({ id }) => id === item) ? inventory : []));
  return new Map(EXPOSURES.map((how) => [how, holders.map((inventory) => costOf(inventory, how))]));
}
