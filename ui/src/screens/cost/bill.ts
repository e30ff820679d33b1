import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { project } from "../../api/access.ts";
import type { Reply } from "../../api/client.ts";
import { reading, useRead } from "../../api/hooks.ts";
import { useFormat } from "../../words/format.ts";

export type Cost = Reply<"GET /api/cost">;
export type Bill = Cost["targets"][number];
export type Row = Bill["items"][number];
export type Advice = Cost["advice"][number];

/**
 * A bill may start servers, and what they write could set off the next one. So it does not follow the tools' files.
 * It is read when a screen opens, when a hub changes and when the history moves, which no bill makes it do.
 */
export function useCost(enabled = true) {
  project.use();
  const cost = useQuery<Cost>({ ...reading("GET /api/cost", {}, { topics: ["hub"], enabled }), staleTime: 0 });
  const history = useRead("GET /api/history", { query: { limit: 1 } }).data;
  const latest = history && (history.runs[0]?.id ?? "");
  const billed = useRef(latest);
  const { refetch } = cost;
  useEffect(() => {
    if (billed.current !== undefined && billed.current !== latest) void refetch();
    billed.current = latest;
  }, [latest, refetch]);
  return cost;
}

/** Of `kind/name`. */
export const nameIn = (item: string) => item.slice(item.indexOf("/") + 1);

export function useTotal(): (bill: Bill) => string {
  const format = useFormat();
  return ({ total, estimated }) => `${estimated && total > 0 ? "≈" : ""}${format.count(total)}`;
}
