import { join } from "node:path";
import type { Item } from "../hub/items.ts";
import { type Site, userSite } from "../hub/locate.ts";
import { Disk } from "../system/disk.ts";
import type { Problem } from "../system/errors.ts";
import { exactHash } from "../system/hash.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { shellWord } from "../system/shell-words.ts";
import { OWNER_ONLY } from "../system/stored.ts";
import { asText, type Fields } from "../system/values.ts";
import type { Launcher } from "../targets/dialects/dialect.ts";
import type { Runnable } from "../targets/switching/switchable.ts";
import { bookkeeping, type Task } from "./task.ts";
import type { Store } from "./workspace.ts";

const launcherPath = (host: Host) =>
  join(stateFolder(host), "bin", host.platform === "win32" ? "loadout.cjs" : "loadout");

/** A project's file may hold nothing about this machine. */
function launching(host: Host, site: Site, args: string[]): Launcher {
  if (site.scope === "project") return { command: "loadout", args };
  // Windows cannot start a script by itself.
  if (host.platform === "win32") return { command: host.program[0], args: [launcherPath(host), ...args] };
  return { command: launcherPath(host), args };
}

/** The command that starts one server through Loadout. */
export const launcherFor = (host: Host, site: Site, server: string) =>
  launching(host, site, ["mcp", "exec", server, ...(site.scope === "user" ? ["--config", site.dir] : [])]);

/** A command that sees the user's hub and that of the project it is run in, which `--config` would hide. */
export function launcherForBoth(host: Host, site: Site, args: string[]): Launcher {
  const isMoved = site.scope === "user" && site.dir !== userSite({ ...host, env: {} }).dir;
  return { ...launching(host, site, args), env: isMoved ? { LOADOUT_HOME: site.dir } : undefined };
}

/** What to type in a shell for `loadout`, whether or not that is on PATH. */
export function shellLauncher(host: Host, site: Site): string {
  const { command, args, env = {} } = launcherForBoth(host, site, []);
  const settings = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  return [...settings, ...[command, ...args].map(shellWord)].join(" ");
}

/** A command for a tool's config, in pieces and as one line. Gemini CLI and Qwen Code fill in any `$NAME` in a line. */
export function runnable(host: Host, site: Site, words: string[]): Runnable {
  const { command, args } = launching(host, site, words);
  const quote = (word: string) =>
    host.platform === "win32" ? `"${word}"` : shellWord(word).replaceAll("$", () => "$''");
  return { command, args, line: [command, ...args].map(quote).join(" ") };
}

/** The warning for a project's server that its tools reach by `loadout mcp VERB`. */
export const needsLoadout = ({ id, file }: Pick<Item, "id" | "file">, verb: string): Problem => ({
  path: file,
  message: `${id} starts through \`loadout mcp ${verb}\`, so teammates need Loadout on their PATH`,
  hint: "It starts once approved with `loadout trust`, on this machine too.",
});

function starts({ command, args }: Fields, verb: string): boolean {
  const words: unknown[] = Array.isArray(args) ? [command, ...args] : [];
  return [0, 1].some(
    (at) =>
      /(?:^|[\\/])loadout(?:\.cjs)?$/.test(asText(words[at])) && words[at + 1] === "mcp" && words[at + 2] === verb,
  );
}

export const isGateway = (server: Fields) => starts(server, "serve");
export const isLauncher = (server: Fields) => starts(server, "exec") || isGateway(server);

const PURPOSE =
  "Written by `loadout sync`. Tools start MCP servers through it, so that no secret sits in their config.";

const nodeScript = (host: Host) => `// ${PURPOSE}
process.env.LOADOUT_STATE = ${JSON.stringify(stateFolder(host))};
require(${JSON.stringify(host.program[1])});
`;

/** Tools start servers with little or no PATH, so the script names everything in full. */
function shellScript(host: Host): string {
  const [node, program] = host.program.map(shellWord);
  return `#!/bin/sh
# ${PURPOSE}
export LOADOUT_STATE=${shellWord(stateFolder(host))}
if [ -x ${node} ] && [ -f ${program} ]; then exec ${node} ${program} "$@"; fi
echo "Node or Loadout has moved. Run: loadout sync" >&2
exit 127
`;
}

export function launcherTask(store: Store): Task[] {
  const path = launcherPath(store.host);
  const disk = new Disk();
  const before = disk.text(path);
  const bytes = store.host.platform === "win32" ? nodeScript(store.host) : shellScript(store.host);
  if (before === bytes) return [];
  const expected = before === undefined ? undefined : exactHash(before);
  const write = {
    target: disk.real(path),
    content: { bytes },
    mode: OWNER_ONLY.folder,
    after: exactHash(bytes),
    expected,
  };
  return [bookkeeping(store, path, { item: "launcher", action: expected ? "update" : "create", writes: [write] })];
}
