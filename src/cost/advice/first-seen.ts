import { join } from "node:path";
import { attempt, type Problem } from "../../system/errors.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { isFields } from "../../system/values.ts";
import type { HeldServer } from "../bill/types.ts";

const VERSION = 1;

/** When a bill first had a server, or one of its tools. */
export type FirstSeen = (server: HeldServer, tool?: string) => number;

const keyOf = ({ id }: HeldServer, tool?: string) => (tool === undefined ? id : `${id} ${tool}`);

/** A server's config says nothing about its age, since tools rewrite that file every time they start. */
export function firstSeen(host: Host, servers: HeldServer[], problems: Problem[]): FirstSeen {
  const path = join(stateFolder(host), "first-seen.json");
  const now = Date.now();
  const times = attempt(problems, path, () => {
    const known = readStored<{ times: Record<string, number> }>(path, VERSION, (file) => isFields(file.times))?.times;
    const keys = servers.flatMap((server) =>
      server.listing ? [keyOf(server), ...server.listing.tools.map(({ name }) => keyOf(server, name))] : [],
    );
    const fresh = keys.filter((key) => known?.[key] === undefined);
    const all = { ...known, ...Object.fromEntries(fresh.map((key) => [key, now])) };
    // A note that cannot be saved only makes advice more careful.
    if (fresh.length > 0)
      attempt([], path, () => writePrivate(path, JSON.stringify({ version: VERSION, times: all }), false));
    return all;
  });
  return (server, tool) => times?.[keyOf(server, tool)] ?? now;
}
