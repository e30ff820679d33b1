import { connectionOf } from "../../hub/servers.ts";
import type { Source } from "../../mcp/types.ts";
import type { Host } from "../../system/host.ts";
import { canonical, uniqueBy } from "../../system/values.ts";
import { configuredIn, loadoutArguments, sourceOf } from "./read/servers.ts";
import { settingsOf } from "./read/settings.ts";
import { groundOf } from "./read/shelf.ts";

/** The servers in the project's own tool files, such as `.mcp.json`, that no hub manages. Two may share a name. */
export function nativeProjectServers(host: Host): Source[] {
  const ground = groundOf(host, {});
  const targets = ground.project?.workspace?.tools.map(({ id }) => id) ?? [];
  const sources = settingsOf({ ...ground, targets }).flatMap((settings) =>
    configuredIn(settings, [])
      .filter(({ name, spot: { shelf } }) => shelf.scope === "project" && !shelf.manages(`mcp/${name}`))
      .flatMap((configured) => sourceOf(settings, configured, []) ?? []),
  );
  const own = sources.filter(({ server }) => !loadoutArguments(server));
  return uniqueBy(own, ({ name, server }) => canonical([name, connectionOf(server)]));
}
