import { constants } from "node:os";
import { resolve } from "node:path";
import spawn from "cross-spawn";
import { type Defined, itemId } from "../hub/items.ts";
import { isBroken, loadHub } from "../hub/load.ts";
import { locateHubs, type Narrowing, type Site } from "../hub/locate.ts";
import { mapStrings, withHome } from "../hub/references.ts";
import { resolveReferences } from "../hub/resolve.ts";
import type { Server } from "../hub/servers.ts";
import { ANY_TOOL } from "../hub/tool-rows.ts";
import { isTrusted } from "../hub/trust.ts";
import { Disk } from "../system/disk.ts";
import { errorCode, LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { TreeCache } from "../system/tree-cache.ts";

const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

function findServer(host: Host, name: string, options: Narrowing): { site: Site; item: Defined } {
  const id = itemId("mcp", name);
  for (const site of locateHubs(host, options).toReversed()) {
    const hub = loadHub(site, { disk: new Disk(site.root), trees: new TreeCache("") }, ANY_TOOL, ["mcp"]);
    const item = hub.items.get(id);
    if (item?.kind === "mcp") return { site, item };
    // Falling back to the user's server of that name would start something that the project did not ask for.
    const [fault] = isBroken(hub, id) ? hub.errors : [];
    if (fault) throw new LoadoutError("invalid", fault.message, fault);
  }
  throw new LoadoutError("unresolved", `no hub here has a server named ${name}`, {
    hint: "`loadout list mcp` shows them.",
  });
}

/** Starts a server on this process's own stdio, and returns its exit code. */
export async function execServer(host: Host, name: string, options: Narrowing): Promise<number> {
  const { site, item } = findServer(host, name, options);
  const { command, args = [], env = {}, cwd = "." }: Server = item.fields;
  const path = item.file;
  if (command === undefined)
    throw new LoadoutError("invalid", `${item.id} is remote, so there is nothing to start`, { path });
  if (site.root !== undefined && options.config === undefined && !isTrusted(host, site.root, name, item.fields)) {
    const hint = `Read it, then run \`loadout trust\` in ${site.root}.`;
    throw new LoadoutError("untrusted", `${item.id} comes from this project, and is not trusted as it now stands`, {
      path,
      hint,
    });
  }

  const folder = site.root ?? host.cwd;
  const resolved = mapStrings({ command, args, env, cwd }, (text) => {
    const plain = withHome(text, "${HOME}").replaceAll("${userHome}", () => "${HOME}");
    const withHomeSet = { ...host, env: { HOME: host.home, ...host.env } };
    return plain
      .split("${workspaceFolder}")
      .map((part) => resolveReferences(withHomeSet, site.dir, part))
      .join(folder);
  });
  if (resolved.command === "" || JSON.stringify(resolved).includes("\\u0000")) {
    throw new LoadoutError("invalid", `${item.id} has an empty command, or a NUL character in a value`, { path });
  }
  // On Windows `npx` is a batch file, which Node's own `spawn` cannot start.
  const child = spawn(resolved.command, resolved.args, {
    cwd: item.fields.cwd === undefined ? host.cwd : resolve(folder, resolved.cwd),
    env: { ...host.env, ...resolved.env },
    stdio: "inherit",
  });
  for (const signal of FORWARDED) process.on(signal, () => child.kill(signal));
  return new Promise((exit, fail) => {
    child.on("exit", (code, signal) => exit(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
    // Node's own message would quote the arguments, with their secrets filled in.
    child.on("error", (error) => {
      const hint = "Check that its command is on PATH, and that its cwd exists.";
      fail(new LoadoutError("unresolved", `${item.id} could not be started (${errorCode(error)})`, { path, hint }));
    });
  });
}
