import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname, parse } from "node:path";
import { userSite } from "../hub/locate.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { TREE_MARK } from "../system/process-tree.ts";
import { redisAddress } from "../system/redis/address.ts";
import { OWNER_ONLY } from "../system/stored.ts";
import { daemonFile } from "../system/daemon-record.ts";

/** Starts a daemon that outlives this process. The function that it returns tells whether that has failed. */
export function spawnDaemon(host: Host): () => boolean {
  // It would fail on a bad URL, and say so only in its log.
  redisAddress(host);
  const log = daemonFile(host, "daemon.log");
  mkdirSync(dirname(log), { recursive: true, mode: OWNER_ONLY.folder });
  const stderr = openSync(log, "a", OWNER_ONLY.file);
  const [node, script] = host.program;
  // A server that runs Loadout must not take the daemon with it when it is stopped.
  const env = {
    ...host.env,
    LOADOUT_STATE: stateFolder(host),
    LOADOUT_HOME: userSite(host).dir,
    [TREE_MARK]: undefined,
  };
  // V8 would otherwise let its young generation grow by 30 MB under a steady flow of calls.
  const child = spawn(node, ["--max-semi-space-size=4", script, "start", "--on-demand"], {
    cwd: parse(script).root,
    env,
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", stderr],
  });
  closeSync(stderr);
  let hasFailed = false;
  child.on("error", () => (hasFailed = true));
  child.on("exit", (code) => (hasFailed = code !== 0));
  child.unref();
  return () => hasFailed;
}
