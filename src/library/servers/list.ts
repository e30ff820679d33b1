import type { Narrowing } from "../../hub/locate.ts";
import { maskAllKeys } from "../../hub/opaque.ts";
import { connectionOf, describeServer } from "../../hub/servers.ts";
import { sendsOwnToken } from "../../mcp/launch.ts";
import { rosterOf } from "../../mcp/roster.ts";
import type { Served } from "../../mcp/types.ts";
import { catalogueHere } from "../../sync/hub-catalogue.ts";
import { LoadoutError } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";

const rosterHere = (host: Host, options: Narrowing) =>
  rosterOf(host, { ...options, names: catalogueHere(host, options) });

/** A server of a hub, which has to be on in the working folder. */
export function servedHere(host: Host, options: Narrowing, name: string): Served {
  const { servers, withheld, problems } = rosterHere(host, options);
  const served = servers.find((one) => one.name === name);
  if (served) return served;
  if (withheld.has(name)) throw new LoadoutError("unresolved", `mcp/${name} ${withheld.get(name)}`);
  throw new LoadoutError("invalid", problems[0]?.message ?? `mcp/${name} is not served here`, problems[0]);
}

/** Reads no secret, and starts nothing. */
export function listServers(host: Host, options: Narrowing) {
  const { servers, withheld, problems } = rosterHere(host, options);
  const listed = servers.map(({ name, root, file, description, server, serving, exposure, isTrusted }) => {
    const connection = connectionOf(server);
    return {
      name,
      scope: root === undefined ? ("user" as const) : ("project" as const),
      path: file,
      description,
      runs: describeServer(maskAllKeys(connection)),
      expose: exposure,
      trusted: isTrusted,
      takes_login: server.url !== undefined && !sendsOwnToken(server),
      revision: valueHash([connection, serving, file, isTrusted]),
    };
  });
  return {
    servers: listed.sort((a, b) => a.name.localeCompare(b.name)),
    withheld: [...withheld].map(([name, reason]) => ({ name, reason })),
    errors: problems,
  };
}
