import type { Host } from "../../system/host.ts";
import { statsOf } from "../../system/looking.ts";
import { type ProcessTree, startTree } from "../../system/process-tree.ts";
import { RunError } from "../../system/run-errors.ts";
import { makeIfMissing, type Rules } from "./access.ts";
import { Bubblewrap } from "./bubblewrap.ts";
import { AllowingProxy } from "./proxy.ts";
import { Seatbelt } from "./seatbelt.ts";
import type { Confinement, Confiner, Program } from "./types.ts";
import { viewFor } from "./view.ts";

export interface Started {
  tree: ProcessTree;
  warnings: string[];
  /** None without a sandbox. */
  rules?: Rules;
  proxy?: AllowingProxy | undefined;
  /** Whether a file that the sandbox opens or hides has been replaced since. */
  isStale(): boolean;
}

function confinerOf(host: Host): Confiner | undefined {
  if (host.platform === "linux") return new Bubblewrap(host);
  return host.platform === "darwin" ? new Seatbelt() : undefined;
}

/** Why skills cannot be confined on this machine. */
const sandboxFault = async (host: Host) => {
  const confiner = confinerOf(host);
  return confiner ? confiner.fault() : `there is none for ${host.platform}`;
};

function startOpen(spec: Confinement, { command, args, cwd, env, hasChannel }: Program, warnings: string[]): Started {
  spec.permissions.write.forEach(makeIfMissing);
  const tree = startTree(command, args, { cwd, env, more: hasChannel ? ["pipe"] : [] });
  return { tree, warnings, isStale: () => false };
}

/** Starts a process as `spec.sandbox` says. `readable` gives the paths of the program itself. */
export async function startConfined(
  host: Host,
  spec: Confinement,
  program: Program,
  readable: () => string[],
): Promise<Started> {
  if (spec.sandbox === "off") return startOpen(spec, program, []);
  const fault = await sandboxFault(host);
  if (fault !== undefined) {
    if (spec.sandbox === "auto") return startOpen(spec, program, [`${spec.item} runs with no sandbox: ${fault}`]);
    throw new RunError("MissingDependencyError", `${spec.item} may run only in a sandbox, but ${fault}`, {
      path: spec.file,
      hint: "Set one up as docs/sandbox.md says, or set `runtime.sandbox` to `auto`.",
      data: { missing: "sandbox" },
    });
  }
  const view = await viewFor(host, spec, readable());
  const identities = () => view.watched.map((path) => statsOf(path)?.ino).join();
  const atStart = identities();
  const { network } = spec.permissions;
  const proxy = network.length > 0 ? new AllowingProxy(network) : undefined;
  const confined = await confinerOf(host)!.start(program, view, proxy);
  const tree = { ...confined, end: () => confined.end().then(() => proxy?.close()) };
  return { tree, warnings: view.warnings, rules: view.rules, proxy, isStale: () => identities() !== atStart };
}
