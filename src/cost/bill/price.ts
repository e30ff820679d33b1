import { countTokens } from "../../models/tokens.ts";
import { cached, groupBy, sum } from "../../system/values.ts";
import type { Piece } from "./clients/client.ts";
import { clientOf, isMeasured } from "./clients/index.ts";
import { loadOf } from "./load.ts";
import type { Held, Inventory, Row, TargetBill, ToolRow } from "./types.ts";

type ItemPiece = Extract<Piece, { item: string }>;

/** Advice prices many inventories that differ in one item, and most tools share their wording. */
const counts = new Map<string, number>();

const tokensOf = (text: string) => cached(counts, text, () => countTokens(text));

const tokensIn = (pieces: Piece[]) => sum(pieces.map(({ text }) => (typeof text === "number" ? text : tokensOf(text))));

function amountsOf(pieces: ItemPiece[]): Pick<ToolRow, "tokens" | "deferred"> {
  const deferred = tokensIn(pieces.filter(({ isDeferred }) => isDeferred));
  return { tokens: tokensIn(pieces) - deferred, deferred: deferred || undefined };
}

/** The gateway or a skill hands these over on request, so no client's wording applies. */
const onRequest = (held: Held): ItemPiece[] =>
  held.kind === "mcp" && (held.exposure === "search" || held.exposure === "skill")
    ? held.tools.map(({ name, description, inputSchema }) => {
        return {
          item: held.id,
          tool: name,
          isDeferred: true,
          text: JSON.stringify({ name, description, inputSchema }),
        };
      })
    : [];

const dearestFirst = (a: { tokens: number | null }, b: { tokens: number | null }) =>
  (b.tokens ?? -1) - (a.tokens ?? -1);

function rowOf(copies: Held[], sent: ItemPiece[]): Row {
  const held = copies[0]!;
  const pieces = [...sent, ...onRequest(held)];
  const row = { item: held.id, held, copies: copies.length > 1 ? copies.length : undefined, ...amountsOf(pieces) };
  if (held.kind !== "mcp") return row;
  if (held.unknown && (held.exposure === "direct" || held.exposure === "gateway")) return { ...row, tokens: null };
  if (sent.length === 0 && held.exposure === "direct" && held.tools.length > 0)
    row.held = { ...held, note: "the client drops it: a tool's schema is not of type object" };
  const tools = [...groupBy(pieces, ({ tool }) => tool)].flatMap(([name, own]) =>
    name === undefined ? [] : { name, ...amountsOf(own) },
  );
  return { ...row, tools: tools.sort((a, b) => dearestFirst(a, b) || (b.deferred ?? 0) - (a.deferred ?? 0)) };
}

/** What an inventory adds to every request of its client. Pure, so a saving is the difference of two of these. */
export function priceInventory(inventory: Inventory): TargetBill {
  const { target, items, folderListing: tree } = inventory;
  const { pieces, overflow } = clientOf(target).request(loadOf(inventory));
  const byItem = groupBy(
    pieces.filter((piece) => "item" in piece),
    ({ item }) => item,
  );
  const byShared = groupBy(
    pieces.filter((piece) => "shared" in piece),
    ({ shared }) => shared,
  );
  const copies = groupBy(
    items.filter((held) => held.kind !== "rule" || !held.isWiring),
    ({ id }) => id,
  );
  const rows = [...copies].map(([id, all]) => rowOf(all, byItem.get(id) ?? []));
  const shared = [...byShared].map(([name, own]) => ({ name, tokens: tokensIn(own) }));
  const listed = tree ? tokensOf(tree.whole) - tokensOf(tree.bare) : 0;
  // In a large project they only take the place of other files.
  if (listed > 0) shared.push({ name: "items' files in the folder listing", tokens: listed });
  return {
    id: target,
    total: sum([...rows, ...shared].map(({ tokens }) => tokens ?? 0)),
    rows: rows.sort((a, b) => dearestFirst(a, b) || (a.item < b.item ? -1 : 1)),
    shared: shared.sort(dearestFirst),
    overflow: overflow?.items.length ? overflow : undefined,
    isMeasured: isMeasured(target),
    inventory,
  };
}
