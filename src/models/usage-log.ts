import { join } from "node:path";
import { retentionOf } from "../hub/retention.ts";
import { attempt, type Problem } from "../system/errors.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { appendLines, versionedLine } from "../system/line-file.ts";
import { namesInFolder } from "../system/looking.ts";
import { pruneDays } from "../system/pruning.ts";
import { groupBy } from "../system/values.ts";
import type { Tried } from "./calling/verdict.ts";
import type { UsageRecord } from "./usage-record.ts";

export const USAGE_VERSION = 1;
/** Less than a command takes to start, so `loadout usage` sees the request that just ended. */
const BATCH_MS = 50;

export const usageFolder = (host: Host) => join(stateFolder(host), "usage");

/** One file for each UTC day. */
export const usageFileName = (time: number) => `${new Date(time).toISOString().slice(0, 10)}.jsonl`;

export const usageFileNames = (host: Host) =>
  namesInFolder(usageFolder(host)).filter((name) => /^\d{4}-\d\d-\d\d\.jsonl$/.test(name));

function prune(host: Host): void {
  const bounds = retentionOf(host, "usage");
  if (bounds) pruneDays(usageFolder(host), usageFileNames(host), bounds, USAGE_VERSION);
}

/** The part of a base address by which a price is looked up. */
export const originIn = (base: string) => /^[^/]*\/\/[^/]*/.exec(base)?.[0];

/** For a request that has just ended with this attempt. `startedAt` is by `performance.now()`. */
export const recordOf = ({ target, line, failure, begunAt, ...last }: Tried, startedAt: number): UsageRecord => ({
  at: Date.now(),
  provider: target.provider.name,
  origin: line && originIn(line.endpoint.base),
  model: target.model,
  usage: last.usage,
  ms: Math.round(performance.now() - startedAt),
  firstMs: begunAt && Math.round(begunAt - startedAt),
  error: last.isCancelled ? "cancelled" : failure?.kind,
});

export interface UsageLog {
  add(record: UsageRecord): void;
  flush(): Promise<void>;
}

/** Records that cannot be written are dropped and reported to `onProblem`; neither call fails for that. */
export function usageLog(host: Host, onProblem?: (problem: Problem) => void): UsageLog {
  let waiting: UsageRecord[] = [];
  let timer: NodeJS.Timeout | undefined;

  function write(): void {
    clearTimeout(timer);
    const byFile = groupBy(waiting, ({ at }) => usageFileName(at));
    [waiting, timer] = [[], undefined];
    const problems: Problem[] = [];
    for (const [name, records] of byFile) {
      const path = join(usageFolder(host), name);
      const lines = records.map((record) => versionedLine(USAGE_VERSION, record));
      const sizeBefore = attempt(problems, path, () => appendLines(path, USAGE_VERSION, lines));
      if (sizeBefore === 0) prune(host);
    }
    for (const problem of problems) onProblem?.(problem);
  }

  return {
    add(record) {
      waiting.push(record);
      timer ??= setTimeout(write, BATCH_MS);
    },
    flush: async () => write(),
  };
}
