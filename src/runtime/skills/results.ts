import { nameKey } from "../../hub/callables/types.ts";
import { valueHash } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import { toProblem } from "../../system/errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { waitFor } from "../../system/waiting.ts";
import type { Cache } from "./cache.ts";
import type { SharedSkills } from "./shared.ts";
import type { Edition } from "./edition.ts";

interface Wish {
  cache: Cache;
  edition: Edition;
  /** All else that the result depends on. */
  given: unknown;
  seconds: number;
  run: Run;
}

/** A skill's whole result: from the cache, from an equal call that is running, or else from `work`. */
export async function cachedResult(
  { inFlight }: SharedSkills,
  { cache, edition: { skill, revision }, given, seconds, run }: Wish,
  work: () => Promise<{ result: unknown; mayKeep: boolean }>,
): Promise<{ result: unknown; cached: boolean }> {
  const space = `results ${nameKey(skill.name)} ${skill.site.dir}`;
  const key = valueHash([revision, given]);
  // A cache that cannot be used only costs time.
  const doWithout = (error: unknown) => {
    const { path, message } = toProblem(error, skill.file);
    warn(run, `the results of ${skill.id} cannot be cached: ${path}: ${message}`);
    return undefined;
  };
  for (let other = inFlight.get(key); other; other = inFlight.get(key)) {
    // Nothing comes if the other call was cancelled, which is no answer to this one.
    const json = await waitFor(other, run.signal);
    if (json !== undefined) return { result: JSON.parse(json) as unknown, cached: true };
  }
  const own = (async () => {
    const kept = await cache.get(space, key).catch(doWithout);
    if (kept !== undefined) return { json: kept, cached: true };
    const { result, mayKeep } = await work();
    const json = JSON.stringify(result ?? null);
    if (mayKeep && Buffer.byteLength(json) <= LIMITS.skillCacheValueBytes)
      await cache.set(space, key, json, seconds).catch(doWithout);
    return { json, cached: false };
  })().finally(() => inFlight.delete(key));
  const forOthers = own.then(
    ({ json }) => json,
    (error: unknown) => (run.signal.aborted ? undefined : Promise.reject(error)),
  );
  // Nobody may have joined.
  forOthers.catch(() => {});
  inFlight.set(key, forOthers);
  const { json, cached } = await own;
  return { result: JSON.parse(json) as unknown, cached };
}
