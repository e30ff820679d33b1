import { hash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { attempt } from "../../system/errors.ts";
import { expandHome, type Host, stateFolder } from "../../system/host.ts";
import { ancestors } from "../../system/paths.ts";
import { writePrivate } from "../../system/stored.ts";
import { DAY_MS } from "../../system/units.ts";
import { isFields, valueAt } from "../../system/values.ts";
import { variableOf } from "../../system/which.ts";
import type { Launch } from "../launch.ts";
import type { Program } from "./stdio.ts";

// npx asks the registry at each start, and stays in memory beside the server. So a package that it has already
// installed is started from its folder, and npx itself runs only now and then, to bring a newer version.

const UPDATE_EVERY_MS = 7 * DAY_MS;
const HARMLESS_FLAG = /^(?:-y|--yes(?:=true)?|-q|--quiet|--silent|--prefer-offline|--)$/;
const PACKAGE = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:@([^:/]+))?$/;

function npmCache(host: Host): string {
  const own = host.env.npm_config_cache ?? host.env.NPM_CONFIG_CACHE;
  if (own) return expandHome(host, own);
  return host.platform === "win32"
    ? join(variableOf(host, "LOCALAPPDATA") ?? host.home, "npm-cache")
    : join(host.home, ".npm");
}

/** The one that npx runs: the only program, or the one named after the package. */
function programIn(modules: string, name: string): string | undefined {
  try {
    const bin = valueAt(JSON.parse(readFileSync(join(modules, name, "package.json"), "utf8")), ["bin"]);
    const isOnly = isFields(bin) && new Set(Object.values(bin)).size === 1;
    const path = join(modules, ".bin", basename(isOnly ? Object.keys(bin)[0]! : name));
    return existsSync(path) ? path : undefined;
  } catch {
    return undefined;
  }
}

/** Whether npx should have its turn. Asking counts as that turn, so that a machine that is offline waits only once. */
function isUpdateDue(host: Host, key: string, isForced: boolean): boolean {
  const stamp = join(stateFolder(host), "mcp", "npx", key);
  const last = attempt([], stamp, () => statSync(stamp).mtimeMs);
  const isDue = isForced || (last !== undefined && Date.now() - last > UPDATE_EVERY_MS);
  if (isDue || last === undefined) attempt([], stamp, () => writePrivate(stamp, "", false));
  return isDue;
}

/** The ways to start a local server, in the order in which to try them. */
export function programsFor({ host: caller, server, cwd }: Launch, wantsNewest = false): Program[] {
  const { command = "", args = [] } = server;
  const asWritten = { command, args };
  const at = args.findIndex((arg) => !HARMLESS_FLAG.test(arg));
  const [spec, name, version = ""] = PACKAGE.exec(args[at] ?? "") ?? [];
  if (!/^npx(?:\.cmd)?$/i.test(basename(command)) || !spec || !name) return [asWritten];
  if (ancestors(cwd).some((folder) => existsSync(join(folder, "node_modules", name)))) return [asWritten];

  const host = { ...caller, env: { ...caller.env, ...server.env } };
  // libnpmexec names the folder after the package as it was typed.
  const key = hash("sha512", spec, "hex").slice(0, 16);
  const modules = join(npmCache(host), "_npx", key, "node_modules");
  const program = programIn(modules, name);
  if (!program) return [asWritten];
  // The `node` beside an npx that is named in full is the one that is meant.
  const folders = [
    join(modules, ".bin"),
    command === basename(command) ? [] : join(command, ".."),
    variableOf(host, "PATH") ?? [],
  ];
  const installed = { command: program, args: args.slice(at + 1), env: { PATH: folders.flat().join(delimiter) } };
  const isPinned = /^\d+\.\d+\.\d+/.test(version);
  if (isPinned || !isUpdateDue(host, key, wantsNewest)) return [installed];
  return [{ ...asWritten, env: { npm_config_fetch_retries: "0", npm_config_fetch_timeout: "10000" } }, installed];
}
