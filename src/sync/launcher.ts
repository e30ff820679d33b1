import { join } from "node:path";
import type { Site } from "../hub/locate.ts";
import { Disk } from "../system/disk.ts";
import { exactHash } from "../system/hash.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { OWNER_ONLY } from "../system/stored.ts";
import { type Fields } from "../system/values.ts";
import { shellWord } from "./report.ts";
import { bookkeeping, type Task } from "./task.ts";
import type { Store } from "./workspace.ts";

const launcherPath = (host: Host) =>
  join(stateFolder(host), "bin", host.platform === "win32" ? "loadout.cjs" : "loadout");

/** The command that starts one server through Loadout. A project's file may hold nothing about this machine. */
export function launcherFor(host: Host, site: Site, server: string): { command: string; args: string[] } {
  const args = ["mcp", "exec", server];
  if (site.scope === "project") return { command: "loadout", args };
  args.push("--config", site.dir);
  // Windows cannot start a script by itself.
  if (host.platform === "win32") return { command: host.program[0], args: [launcherPath(host), ...args] };
  return { command: launcherPath(host), args };
}

export function isLauncher({ command, args }: Fields): boolean {
  const words: unknown[] = Array.isArray(args) ? [command, ...args] : [];
  return [0, 1].some(
    (at) =>
      /(?:^|[\\/])loadout(?:\.cjs)?$/.test(String(words[at])) && words[at + 1] === "mcp" && words[at + 2] === "exec",
  );
}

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
