// This has never run on a Mac. Should the profile be refused, the trial in `fault` says so.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ProcessTree, startTree } from "../../system/process-tree.ts";
import type { Rules } from "./access.ts";
import { type AllowingProxy, proxyVariables } from "./proxy.ts";
import type { Confiner, Program } from "./types.ts";
import type { View } from "./view.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.trustd.agent"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))`;

const RULES = {
  none: (path: string) => `(deny file-read-data file-write* ${path})`,
  read: (path: string) => `(allow file-read-data file-map-executable ${path}) (deny file-write* ${path})`,
  write: (path: string) => `(allow file-read-data file-map-executable file-write* ${path})`,
};

/** The last rule that matches decides. Paths go in as parameters, so that none is read as a part of the profile. */
function seatbeltOptions(rules: Rules, proxyPort?: number): string[] {
  const paths = [...rules.keys()].sort();
  const files = paths.map((path, at) => RULES[rules.get(path)!](`(subpath (param "P${at}"))`));
  const network = proxyPort === undefined ? [] : [`(allow network-outbound (remote ip "localhost:${proxyPort}"))`];
  return [...paths.flatMap((path, at) => ["-D", `P${at}=${path}`]), "-p", [BASE, ...files, ...network].join("\n")];
}

async function listen(proxy: AllowingProxy): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  proxy.serve(listener);
  await once(listener, "listening");
  return (listener.address() as AddressInfo).port;
}

export class Seatbelt implements Confiner {
  fault(): Promise<string | undefined> {
    const args = [...seatbeltOptions(new Map([["/", "read"]]), 1), "/usr/bin/true"];
    return new Promise((done) => {
      execFile(SANDBOX_EXEC, args, { timeout: 10_000 }, (error, _stdout, stderr) =>
        done(error ? `sandbox-exec cannot start (${stderr.trim().slice(0, 300) || error.code})` : undefined),
      );
    });
  }

  async start(
    { command, args, cwd, env, hasChannel }: Program,
    view: View,
    proxy?: AllowingProxy,
  ): Promise<ProcessTree> {
    const port = proxy && (await listen(proxy));
    const temp = realpathSync(mkdtempSync(join(tmpdir(), "loadout-skill-")));
    const options = seatbeltOptions(new Map([...view.rules, [temp, "write"]]), port);
    const variables = { ...env, ...(port !== undefined && proxyVariables(port)), TMPDIR: temp };
    const tree = startTree(SANDBOX_EXEC, [...options, command, ...args], {
      cwd,
      env: variables,
      more: hasChannel ? ["pipe"] : [],
    });
    return { ...tree, end: () => tree.end().then(() => rm(temp, { recursive: true, force: true })) };
  }
}
