import { join } from "node:path";
import { attempt, type Problem } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { isFields } from "../../system/values.ts";
import type { HeldServer } from "../bill/types.ts";

const VERSION = 1;

/** A server that gains a tool is new again. */
const keyOf = ({ id, listing }: HeldServer) => valueHash([id, listing?.tools.map(({ name }) => name).sort()]);

/**
 * When a bill first had each server. A server's config says nothing about its age, since tools rewrite that file
 * every time they start.
 */
export function firstSeen(host: Host, servers: HeldServer[], problems: Problem[]): (server: HeldServer) => number {
  const path = join(stateFolder(host), "first-seen.json");
  const now = Date.now();
  const times = attempt(problems, path, () => {
    const stored = readStored<{ servers: Record<string, number> }>(path, VERSION, (file) => isFields(file.servers));
    const known = stored?.servers ?? {};
    const fresh = servers
      .filter(({ listing }) => listing)
      .map(keyOf)
      .filter((key) => !(key in known));
    const all = { ...known, ...Object.fromEntries(fresh.map((key) => [key, now])) };
    // A note that cannot be saved only makes advice more careful.
    if (fresh.length > 0)
      attempt([], path, () => writePrivate(path, JSON.stringify({ version: VERSION, servers: all }), false));
    return all;
  });
  return (server) => times?.[keyOf(server)] ?? now;
}
