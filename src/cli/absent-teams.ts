import { spawnSync } from "node:child_process";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { teamOf } from "../hub/team/layers.ts";
import { TEAM } from "../hub/team/pins.ts";
import type { Host } from "../system/host.ts";

/**
 * Runs `install team` for each hub that extends one that is not here yet. It is another process, since a sync's bundle
 * leaves out all fetching. Anyone can write a project's `extends`, so that takes a yes.
 */
export function installAbsentTeams(host: Host, flags: Narrowing & { yes?: boolean; json?: boolean }): void {
  const [node, script] = host.program;
  for (const site of locateHubs(host, flags)) {
    if ((site.scope === "project" && !flags.yes) || !teamOf(site).isAbsent) continue;
    const hub = flags.config === undefined ? [site.root ? "--project" : "--global"] : ["--config", flags.config];
    // If it fails, it says why, and the sync that follows has the missing team hub for an error.
    spawnSync(node, [script, "install", TEAM, ...hub], {
      cwd: host.cwd,
      env: host.env,
      stdio: ["inherit", flags.json ? 2 : "inherit", "inherit"],
    });
  }
}
