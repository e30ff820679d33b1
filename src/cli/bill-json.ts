import type { Row, TargetBill } from "../cost/bill/types.ts";
import { moneyFor } from "../models/prices.ts";
import { isOwnTokenizer, TOKENIZER } from "../models/tokens.ts";

function rowJson({ item, tokens, deferred, copies, tools, held }: Row) {
  const { kind, scope, origin, plugin, path, isPending, note } = held;
  const server = held.kind === "mcp" ? held : undefined;
  const unknown = tokens === null ? server?.unknown : undefined;
  return {
    item,
    tokens,
    deferred,
    kind,
    scope,
    origin,
    plugin,
    path,
    copies,
    pending: isPending,
    note,
    expose: server?.exposure,
    reason: unknown?.message,
    hint: unknown?.hint,
    tools,
  };
}

export function targetJson({ id, total, rows, shared, overflow, isMeasured, inventory: { model } }: TargetBill) {
  return {
    id,
    total,
    deferred: rows.reduce((all, { deferred = 0 }) => all + deferred, 0),
    unknown: rows.flatMap(({ item, tokens }) => (tokens === null ? item : [])),
    measured: isMeasured,
    estimated: !isMeasured || !isOwnTokenizer(model.id),
    tokenizer: TOKENIZER,
    model: { ...model, window: model.window ?? null, prices: model.prices ?? null },
    share: model.window ? total / model.window : null,
    dollarsPer1000Turns: model.prices ? moneyFor(total, model.prices) : null,
    items: rows.map(rowJson),
    shared,
    overflow,
  };
}
