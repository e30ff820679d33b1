import type { Server } from "node:net";
import { dirname } from "node:path";
import type { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import type { Host } from "../../system/host.ts";
import { statsOf } from "../../system/looking.ts";
import { type ProcessTree, startTree } from "../../system/process-tree.ts";
import { findCommand } from "../../system/which.ts";
import { accessTo } from "./access.ts";
import { type AllowingProxy, proxyVariables } from "./proxy.ts";
import { socketFilter } from "./seccomp.ts";
import type { Confiner, Program } from "./types.ts";
import type { View } from "./view.ts";

/** `/tmp` itself is closed: a write there would seem to work, and be gone with the process. */
const PRIVATE_TEMP = "/run/loadout/tmp";
/** Inside the sandbox's own network, where every port is free. */
const PROXY_PORT = 3128;
const [OPTIONS_FD, FILTER_FD, HANDOVER_FD] = [4, 5, 6];

/** Listens inside the sandbox and hands the socket out, so that no relay process and no Unix socket is needed. */
const HANDOVER = `const server = require("net").createServer().listen(${PROXY_PORT}, "127.0.0.1", () =>
  process.send("proxy", server, () => process.exit()))`;
const AFTER_HANDOVER = `NODE_OPTIONS= NODE_USE_ENV_PROXY= "$0" -e "$1" </dev/null || exit
shift; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE; exec "$@" ${HANDOVER_FD}>&-`;

function mounts({ rules, links, pinned }: View): string[] {
  const options: string[] = [];
  const emptied = ["/"];
  // A folder sorts before whatever is in it.
  for (const path of [...rules.keys()].sort()) {
    const access = rules.get(path)!;
    if (!pinned?.has(path) && access === (path === "/" ? "none" : accessTo(rules, dirname(path)))) continue;
    if (access !== "none") options.push(access === "write" ? "--bind" : "--ro-bind", path, path);
    else if (!statsOf(path)?.isDirectory()) options.push("--ro-bind", "/dev/null", path);
    else {
      options.push("--tmpfs", path);
      emptied.push(path);
    }
  }
  for (const [path, target] of links) {
    if (accessTo(rules, dirname(path)) === "none") options.push("--symlink", target, path);
  }
  const temp = accessTo(rules, PRIVATE_TEMP) === "none" ? PRIVATE_TEMP : "/dev/shm";
  options.push("--proc", "/proc", "--dev", "/dev", "--tmpfs", temp, "--setenv", "TMPDIR", temp);
  return [...options, ...emptied.flatMap((path) => ["--remount-ro", path])];
}

/** Those that have worked once. */
const working = new Set<string>();

export class Bubblewrap implements Confiner {
  readonly #node: string;
  readonly #bwrap: string | undefined;
  readonly #filter = socketFilter(process.arch);

  constructor(host: Host) {
    this.#node = host.program[0];
    this.#bwrap = findCommand(host, "bwrap");
  }

  async fault(): Promise<string | undefined> {
    if (!this.#bwrap) return "bubblewrap is not installed";
    if (!this.#filter) return `it is not written for ${process.arch}`;
    if (working.has(this.#bwrap)) return undefined;
    const view: View = { rules: new Map([["/", "read"]]), links: new Map(), watched: [], warnings: [] };
    const tree = await this.start(
      { command: "/bin/sh", args: ["-c", ":"], cwd: "/", env: {}, hasChannel: false },
      view,
    );
    const ended = new Promise((done) => tree.child.once("exit", done).once("error", done));
    const said = text(tree.child.stderr);
    // One that hangs is ended, and so has failed.
    const patience = setTimeout(() => void tree.end(), 10_000);
    const code = await ended;
    clearTimeout(patience);
    await tree.end();
    if (code !== 0) return `bubblewrap cannot start (${(await said).trim().slice(0, 300) || "no reason given"})`;
    working.add(this.#bwrap);
    return undefined;
  }

  async start(program: Program, view: View, proxy?: AllowingProxy): Promise<ProcessTree> {
    const env = { ...program.env, ...(proxy && proxyVariables(PROXY_PORT)) };
    // By a descriptor, since a command line is public, and a variable such as LD_PRELOAD must not reach bubblewrap.
    const options = [
      ...`--unshare-all --die-with-parent --cap-drop ALL --seccomp ${FILTER_FD}`.split(" "),
      "--chdir",
      program.cwd,
      ...mounts(view),
      ...Object.entries(env).flatMap((variable) => ["--setenv", ...variable]),
    ];
    const before = proxy ? ["/bin/sh", "-c", AFTER_HANDOVER, this.#node, HANDOVER] : [];
    const tree = startTree(
      this.#bwrap!,
      ["--args", String(OPTIONS_FD), "--", ...before, program.command, ...program.args],
      {
        cwd: "/",
        env: {},
        more: [program.hasChannel ? "pipe" : "ignore", "pipe", "pipe", proxy ? "ipc" : "ignore"],
      },
    );
    const feed = (fd: number, data: string | Buffer) =>
      (tree.child.stdio.at(fd) as Writable).on("error", () => {}).end(data);
    feed(OPTIONS_FD, options.map((option) => `${option}\0`).join(""));
    feed(FILTER_FD, this.#filter!);
    if (proxy) tree.child.once("message", (_name, listener) => listener && proxy.serve(listener as Server));
    return tree;
  }
}
