import { slowDown, verdict } from "../targets.mjs";

export const percent = (share) => `${share.toFixed(1)}%`;

export const tokenRows = (added) =>
  ["search", "skill"].map((expose) => {
    const cut = 100 * (1 - added[expose] / added.direct);
    return [`Resident tokens as ${expose}`, "97% less than direct", `${percent(cut)} less`, verdict(cut >= 97)];
  });

export const warmCallRows = (own, emptyNode) => slowDown("Warm mcp call against node -e 0", 1.5, own, emptyNode);

export function latencyRows(own, hub) {
  const row = ["One call through mcp serve, p50", "below mcp-hub's"];
  if (!hub) return [[...row, "no peer ran", "not measured"]];
  return [[...row, `${own.p50.toFixed(2)} against ${hub.p50.toFixed(2)} ms`, verdict(own.p50 < hub.p50)]];
}

export const memoryRows = (own, direct) =>
  ["rss", "pss"].map((size) => {
    const share = (100 * own[size]) / direct[size];
    return [`Memory for 3 clients, ${size.toUpperCase()}`, "under 60% of direct", percent(share), verdict(share < 60)];
  });

export const accuracyRows = (sets) =>
  Object.entries(sets).map(([name, { topFive }]) => {
    return [`Tool search, ${name}`, "65% in the top five", percent(topFive), verdict(topFive >= 65)];
  });

const SCENARIOS = { "2025-11-25": 30, "2026-07-28": 37 };

export const conformanceRows = (results) =>
  Object.entries(SCENARIOS).map(([revision, wanted]) => {
    const { passed, total } = results[revision];
    const isMet = passed === total && passed >= wanted;
    return [`Conformance, ${revision}`, `${wanted} of ${wanted}`, `${passed} of ${total}`, verdict(isMet)];
  });
