import type { Host } from "../../system/host.ts";
import type { ErrorType } from "../../system/run-errors.ts";
import { cached } from "../../system/values.ts";
import { isSpan, recordsByFile } from "./read.ts";

export interface Tally {
  calls: number;
  errors: number;
}

/** By `skill/NAME` or `prompt/NAME`, and then by version. */
export type VersionStats = Map<string, Map<string, Tally>>;

/** The steps that count, and the errors that are their callers' own. A skill that omits a parameter has only itself to blame. */
const COUNTED = new Map<string, ErrorType[]>([
  ["skill call", ["InvalidInputError"]],
  ["prompt render", ["InvalidInputError", "MissingParameterError"]],
]);

/** How each version has done, in the traces that are kept. */
export async function versionStats(host: Host): Promise<VersionStats> {
  const stats: VersionStats = new Map();
  for await (const records of recordsByFile(host, ['"name":"call"', '"name":"render"'])) {
    for (const { component, name, fields = {}, error } of records.filter(isSpan)) {
      const mistakes = COUNTED.get(`${component.split("/")[0]} ${name}`);
      if (!mistakes || typeof fields.version !== "string" || fields.injected || fields.cached) continue;
      if (error && mistakes.includes(error.type)) continue;
      const versions = cached(stats, component, () => new Map<string, Tally>());
      const tally = cached(versions, fields.version, () => ({ calls: 0, errors: 0 }));
      tally.calls += 1;
      // A version for which the fallback prompt stood in has failed, though its caller got an answer.
      if (error || fields.fallback) tally.errors += 1;
    }
  }
  return stats;
}

export const withTallies = (stats: VersionStats, item: string, versions: { version: string; weight: number }[]) =>
  versions.map((one) => ({ ...one, calls: 0, errors: 0, ...stats.get(item)?.get(one.version) }));
