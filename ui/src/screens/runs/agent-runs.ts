import { useRead } from "../../api/hooks.ts";

/** The saved run that a trace is part of, if this project has it. */
export function useAgentRunOf() {
  const { data } = useRead("GET /api/agent/runs", {}, { topics: ["activity"] });
  return (traceId: string) => data?.runs.find(({ trace_ids }) => trace_ids.includes(traceId));
}

/** A run's name without what its icon says. */
export const subjectOf = (name: string) => name.replace(/^(?:skill call|prompt render) /, "");
