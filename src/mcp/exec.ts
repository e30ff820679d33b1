import { resolve } from "node:path";
import { itemId } from "../hub/items.ts";
import { policiesOf } from "../hub/load-settings.ts";
import { isBroken, loadHub } from "../hub/load.ts";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { serverRefusal } from "../hub/team/policy.ts";
import { ANY_TOOL } from "../hub/tool-rows.ts";
import { Disk } from "../system/disk.ts";
import { LoadoutError, toError } from "../system/errors.ts";
import { runInForeground } from "../system/foreground.ts";
import { type Host, withoutRedisUrl } from "../system/host.ts";
import { TreeCache } from "../system/tree-cache.ts";
import { resolveServer } from "./launch.ts";
import { sourceOf } from "./roster.ts";
import type { Source } from "./types.ts";

/** Whether it is switched on is left to the tool whose config names it. */
export function findServer(host: Host, name: string, options: Narrowing): Source {
  const id = itemId("mcp", name);
  const sites = locateHubs(host, options);
  for (const site of sites.toReversed()) {
    const hub = loadHub(site, { disk: new Disk(site.root), trees: new TreeCache("") }, ANY_TOOL, ["mcp"]);
    const item = hub.items.get(id);
    if (item?.kind === "mcp") {
      const refusal = serverRefusal(policiesOf(sites), item);
      if (refusal) throw refusal;
      const source = sourceOf(host, site, item);
      return { ...source, isTrusted: source.isTrusted || options.config !== undefined };
    }
    // Falling back to the user's server of that name would start something that the project did not ask for.
    const [fault] = isBroken(hub, id) ? hub.errors : [];
    if (fault) throw toError(fault);
  }
  throw new LoadoutError("unresolved", `no hub here has a server named ${name}`, {
    hint: "`loadout list mcp` shows them.",
  });
}

/** Starts a local server on this process's own stdio, and returns its exit code. */
export async function execServer(host: Host, source: Source): Promise<number> {
  const folder = source.root ?? host.cwd;
  const { command = "", args = [], env, cwd } = resolveServer(host, source, folder);
  const path = source.file;
  const options = {
    cwd: cwd === undefined ? host.cwd : resolve(folder, cwd),
    env: { ...withoutRedisUrl(host.env), ...env },
  };
  return runInForeground(command, args, options, (code) => {
    const hint = "Check that its command is on PATH, and that its cwd exists.";
    return new LoadoutError("unresolved", `mcp/${source.name} could not be started (${code})`, { path, hint });
  });
}
