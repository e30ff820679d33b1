import { filesIn } from "../../hub/walk.ts";
import { USAGE_VERSION, usageFolder } from "../../models/usage-log.ts";
import { Disk } from "../../system/disk.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { jsonLines } from "../../system/json-lines.ts";
import { refuseNewer } from "../../system/stored.ts";
import { DAY_MS } from "../../system/units.ts";
import { type Fields, isFields } from "../../system/values.ts";
import { durationAt, sumOf, textAt } from "../usage/rows.ts";
import { type CallMaker, callMaker, type ModelCall } from "./model-call.ts";

export function callIn(row: Fields, callAt: CallMaker): ModelCall {
  const count = (key: string) => sumOf(row.usage, key);
  const usage = isFields(row.usage)
    ? { fresh: count("fresh"), cacheRead: count("cacheRead"), cacheWrite: count("cacheWrite"), output: count("output") }
    : undefined;
  return callAt(sumOf(row, "at"), textAt(row, "tool"), textAt(row, "project"), {
    id: textAt(row, "id"),
    token: textAt(row, "token"),
    provider: textAt(row, "provider"),
    origin: textAt(row, "origin"),
    model: textAt(row, "model"),
    usage,
    ms: durationAt(row, "ms"),
    firstMs: durationAt(row, "firstMs"),
    error: textAt(row, "error"),
    isProxied: true,
  });
}

function callsIn(path: string, callAt: CallMaker): ModelCall[] {
  return Array.from(jsonLines(path, ['"version"']), (row) => {
    refuseNewer(sumOf(row, "version"), USAGE_VERSION, path);
    return callIn(row, callAt);
  });
}

/** Whether a UTC day has any part between these times. */
export function isDayIn(day: string, since: number, until: number): boolean {
  const start = Date.parse(`${day}T00:00Z`);
  return start > since - DAY_MS && start <= until;
}

/** The requests in the proxy's log on the days from `since` to `until`, read one day at a time. */
export function* proxied(host: Host, since: number, until: number, problems: Problem[]): Generator<ModelCall> {
  const callAt = callMaker();
  for (const { name, path } of filesIn(new Disk(), usageFolder(host), ".jsonl", false, problems)) {
    if (isDayIn(name, since, until)) yield* attempt(problems, path, () => callsIn(path, callAt)) ?? [];
  }
}
