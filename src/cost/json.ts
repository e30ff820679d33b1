import { moneyFor } from "../models/prices.ts";
import { isOwnTokenizer, TOKENIZER } from "../models/tokens.ts";
import { sumBy } from "../system/values.ts";
import type { Advice } from "./advice/types.ts";
import type { UsedBill, UsedRow } from "./usage/figures.ts";

// The bill and the advice as `--json` and the API give them.

function rowJson({ item, tokens, deferred, copies, tools, held, use, spent, waste }: UsedRow) {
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
    uses: use?.uses ?? null,
    idle: use?.idle ?? null,
    waste: waste ?? null,
    lastUsed: use?.lastUsed,
    usedIn: use?.usedIn,
    usedBy: use?.usedBy,
    spent: spent ?? null,
    tools: tools?.map((tool) => ({ ...tool, uses: use ? (use.byTool.get(tool.name) ?? 0) : null })),
  };
}

export const isEstimate = ({ isMeasured, inventory: { model } }: UsedBill) =>
  !isMeasured || model.source === "assumed" || !isOwnTokenizer(model.id);

export function targetJson(bill: UsedBill) {
  const { id, total, rows, shared, overflow, isMeasured, usage } = bill;
  const { model } = bill.inventory;
  return {
    id,
    total,
    deferred: sumBy(rows, ({ deferred = 0 }) => deferred),
    unknown: rows.flatMap(({ item, tokens }) => (tokens === null ? item : [])),
    measured: isMeasured,
    estimated: isEstimate(bill),
    tokenizer: TOKENIZER,
    model: { ...model, window: model.window ?? null, prices: model.prices ?? null },
    share: model.window ? total / model.window : null,
    dollarsPer1000Turns: model.prices ? moneyFor(total, model.prices) : null,
    usage: usage ?? null,
    items: rows.map(rowJson),
    shared,
    overflow,
  };
}

export const doubtInWords = ({ doubt }: Advice) => (doubt ? [`Thin history: ${doubt}.`] : []);

export function adviceJson(advice: Advice) {
  const { id, action, group, subjects, summary, reason, caution, tokens, saves, where, tools } = advice;
  const items = subjects.map((subject) => subject.id);
  return {
    id,
    action,
    item: group ? null : items[0]!,
    items,
    summary,
    reason,
    caution: [...doubtInWords(advice), caution].filter(Boolean).join(" ") || undefined,
    thinHistory: advice.doubt !== undefined,
    tokens,
    saves,
    where,
    tools,
    recommended: advice.isRecommended,
    insteadOf: advice.insteadOf,
    byHand: advice.byHand,
  };
}
