import * as v from "valibot";
import { check } from "../../hub/schema.ts";
import { download } from "../../system/download.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { SOURCE_LIMITS } from "../sources/limits.ts";

// The API is described in modelcontextprotocol/registry, docs/reference/api.

const OFFICIAL = "https://registry.modelcontextprotocol.io";
const BOUNDS = { bytes: SOURCE_LIMITS.indexBytes, seconds: SOURCE_LIMITS.searchSeconds };

/** The one file of a registry's source. */
export const SERVER_FILE = "server.json";

/** Empty if the user has turned it off. */
export const registryAddress = (host: Host) => (host.env.LOADOUT_MCP_REGISTRY ?? OFFICIAL).replace(/\/+$/, "");

export async function registryEntry(host: Host, name: string, version = "latest"): Promise<Buffer> {
  const address = registryAddress(host);
  if (address === "") throw new LoadoutError("invalid", "LOADOUT_MCP_REGISTRY is empty, so there is no registry");
  return download(`${address}/v0.1/servers/${[name, version].map(encodeURIComponent).join("/versions/")}`, BOUNDS);
}

const listing = v.object({
  servers: v.nullish(
    v.array(v.object({ server: v.object({ name: v.string(), description: v.nullish(v.string(), "") }) })),
    [],
  ),
});

/** The registry matches a part of a server's name, and nothing else. */
export async function serversNamed(host: Host, word: string): Promise<{ name: string; description: string }[]> {
  const query = new URLSearchParams({ search: word, version: "latest", limit: "100" });
  const bytes = await download(`${registryAddress(host)}/v0.1/servers?${query.toString()}`, BOUNDS);
  return check(listing, parseConfig("json", bytes.toString())).servers.map(({ server }) => server);
}
