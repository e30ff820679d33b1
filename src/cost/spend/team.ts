import { MIRRORED_DAYS, mirroredFiles } from "../../models/sharing/usage-mirror.ts";
import { USAGE_VERSION } from "../../models/usage-log.ts";
import { attempt, type Problem, toProblem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { jsonLines, objectIn } from "../../system/json-lines.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { REDIS_VARIABLE } from "../../system/redis/address.ts";
import { type RedisLink, redisLinkFor } from "../../system/redis/link.ts";
import { refuseNewer } from "../../system/stored.ts";
import { DAY_MS } from "../../system/units.ts";
import { groupBy } from "../../system/values.ts";
import { sumOf } from "../usage/rows.ts";
import { callMaker, type ModelCall } from "./model-call.ts";
import { callIn, isDayIn } from "./proxied.ts";

const CHUNK_BYTES = 512 * 1024;

async function linesOf(link: RedisLink, field: string): Promise<string[]> {
  const chunks: Buffer[] = [];
  for (let start = 0; start < LIMITS.sharedUsageBytes; start += CHUNK_BYTES) {
    const key = link.key("usage", field);
    chunks.push(await link.use((client) => client.getrangeBuffer(key, start, start + CHUNK_BYTES - 1)));
    if (chunks.at(-1)!.length < CHUNK_BYTES) break;
  }
  return Buffer.concat(chunks).toString().split("\n");
}

async function callsOfOthers(link: RedisLink, host: Host, since: number, until: number, warnings: Problem[]) {
  const path = link.address.shown;
  const { cut = "", ...index } = await link.use((client) => client.hgetall(link.key("usage")));
  if (isDayIn(cut, since, Infinity)) {
    const most = inMegabytes(LIMITS.sharedUsageBytes);
    warnings.push({
      path,
      message: `other machines' requests up to ${cut} are incomplete: Redis keeps ${most} of them`,
    });
  }
  if (since < Date.now() - (MIRRORED_DAYS + 1) * DAY_MS)
    warnings.push({ path, message: `other machines' requests are kept for only ${MIRRORED_DAYS} days` });
  const own = mirroredFiles(host, MIRRORED_DAYS + 1);
  const others = Object.keys(index).filter((name) => !own.some(({ field }) => field === name));
  const [calls, callAt] = [[] as ModelCall[], callMaker()];
  for (const [day, fields] of groupBy(others, (field) => field.slice(0, 10))) {
    if (!isDayIn(day, since, until)) continue;
    // A state folder that was moved or copied, or whose machine got a new name, has sent its lines a second time.
    const file = own.find((one) => one.day === day)?.path;
    const mine = file ? attempt([], file, () => Array.from(jsonLines(file, ["{"]), (row) => JSON.stringify(row))) : [];
    const seen = new Set(mine);
    for (const field of fields) {
      try {
        const lines = (await linesOf(link, field)).filter((line) => !seen.has(line));
        for (const line of lines) {
          const row = objectIn(line);
          if (typeof row?.version !== "number") continue;
          refuseNewer(row.version, USAGE_VERSION, link.key("usage", field));
          if (sumOf(row, "at") > 0) calls.push(callIn(row, callAt));
          seen.add(line);
        }
      } catch (error) {
        if (!link.isUp) throw error;
        warnings.push(toProblem(error, link.key("usage", field)));
      }
    }
  }
  return calls;
}

/** The requests that other machines have copied to Redis, on the days from `since` to `until`. */
export async function teamCalls(host: Host, since: number, until: number, warnings: Problem[]): Promise<ModelCall[]> {
  let link: RedisLink | undefined;
  try {
    link = redisLinkFor(host);
    return link ? await callsOfOthers(link, host, since, until, warnings) : [];
  } catch (error) {
    const problem = toProblem(error, REDIS_VARIABLE);
    warnings.push({ ...problem, message: `only this machine's requests are shown. ${problem.message}` });
    return [];
  } finally {
    await link?.close();
  }
}
