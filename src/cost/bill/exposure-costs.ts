import { type Exposure, EXPOSURES } from "../../hub/exposure.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { allowedTools } from "../../mcp/present.ts";
import type { Served } from "../../mcp/types.ts";
import type { Host } from "../../system/host.ts";
import { recallServer } from "./ask.ts";
import { billOf } from "./bill.ts";
import { withChanges } from "./change.ts";
import { priceInventory } from "./price.ts";
import type { Change, Held } from "./types.ts";

type Costs = Map<Exposure, { target: string; tokens: number }[]>;

/** For each `expose`, what a server adds to every request of each tool that has it. Empty until its tools are known. */
export async function exposureCosts(host: Host, options: Narrowing, served: Served): Promise<Costs> {
  const { listing } = await recallServer(host, served);
  if (!listing) return new Map();
  const item = `mcp/${served.name}`;
  // A tool's own copy of the entry may be spelled otherwise, and then has a cache of its own.
  const filled = (held: Held): Held =>
    held.id === item && held.kind === "mcp" && !held.listing
      ? { ...held, listing, tools: allowedTools(served, listing), unknown: undefined }
      : held;
  const { targets } = await billOf(host, { ...options, isFromCache: true });
  const holders = targets.flatMap(({ id: target, inventory }) => {
    if (!inventory.items.some(({ id }) => id === item)) return [];
    const known = { ...inventory, items: inventory.items.map(filled) };
    const totalAfter = (change: Change) => priceInventory(withChanges(known, [change])).total;
    return { target, totalAfter, without: totalAfter({ item, to: "removed" }) };
  });
  return new Map(
    EXPOSURES.map((exposure) => [
      exposure,
      holders.map(({ target, totalAfter, without }) => ({
        target,
        tokens: Math.max(totalAfter({ item, to: "exposure", exposure }) - without, 0),
      })),
    ]),
  );
}
