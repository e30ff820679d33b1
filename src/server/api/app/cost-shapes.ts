import { amount, count, flag, listOf, oneOf, orNull, shape, text } from "../schema.ts";
import { kind, scope, texts } from "./shapes.ts";

const exposure = oneOf("direct", "gateway", "search", "skill");

const row = shape({
  item: text,
  kind,
  scope,
  origin: oneOf("hub", "plugin", "unmanaged"),
  path: text,
  tokens: orNull(count),
  "deferred?": count,
  "copies?": count,
  "plugin?": text,
  "pending?": flag,
  "note?": text,
  "expose?": exposure,
  "reason?": text,
  "hint?": text,
  uses: orNull(count),
  idle: orNull(amount),
  waste: orNull(count),
  "lastUsed?": text,
  "tools?": listOf(shape({ name: text, tokens: count, "deferred?": count, uses: orNull(count) })),
});

const overflow = shape({
  budget: count,
  needed: count,
  items: listOf(shape({ item: text, loses: oneOf("description", "part of its description", "entry") })),
  hint: text,
});

export const targetBill = shape({
  id: text,
  total: count,
  deferred: count,
  unknown: texts,
  measured: flag,
  estimated: flag,
  model: shape({ id: text, source: oneOf("flag", "config", "default", "assumed"), window: orNull(count) }),
  share: orNull(amount),
  dollarsPer1000Turns: orNull(shape({ uncached: amount, cached: orNull(amount) })),
  usage: orNull(shape({ days: count, sessions: count, requests: count, inputTokens: count })),
  items: listOf(row),
  shared: listOf(shape({ name: text, tokens: count })),
  "overflow?": overflow,
});

export const advice = shape({
  id: text,
  stamp: text,
  action: oneOf("skill", "drop-tools", "project", "subagent", "off", "search"),
  item: orNull(text),
  items: texts,
  scope,
  summary: text,
  reason: text,
  "caution?": text,
  thinHistory: flag,
  recommended: flag,
  tokens: count,
  saves: listOf(shape({ target: text, tokens: count })),
  targets: texts,
  adopts: texts,
  "history?": shape({ uses: count, usedSessions: count, sessions: count, days: count }),
  "where?": text,
  "tools?": texts,
  "projects?": texts,
  "subagent?": text,
  "becomes?": text,
  "exposure?": exposure,
  "wholeFile?": flag,
  "insteadOf?": text,
  "byHand?": text,
});

export const totals = listOf(shape({ id: text, before: count, after: count, expected: count }));
