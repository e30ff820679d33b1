import { existsSync } from "node:fs";
import { readRecord } from "../daemon-record.ts";
import { attempt, type Problem } from "../errors.ts";
import type { Host } from "../host.ts";
import { REDIS_VARIABLE, redisAddress } from "./address.ts";

/** A daemon reads the variable only when it starts, which may have been by itself and long ago. */
export function otherRedisWarnings(host: Host): Problem[] {
  const wanted = attempt([], "", () => redisAddress(host));
  const record = wanted && attempt([], "", () => readRecord(host));
  if (!record || record.redis === wanted.place || !existsSync(record.socket)) return [];
  const message = `the running daemon was started ${record.redis ? "with another Redis" : "without it"}, and shares nothing through this one`;
  return [{ path: REDIS_VARIABLE, message, hint: "`loadout stop` ends it, and the next one reads the variable." }];
}
