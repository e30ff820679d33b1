import { basename, delimiter, isAbsolute, join } from "node:path";
import { plainEnvironment } from "../../runtime/hosts/program.ts";
import { installationOf } from "../../runtime/sandbox/installations.ts";
import { type Started, startConfined } from "../../runtime/sandbox/sandbox.ts";
import type { View } from "../../runtime/sandbox/view.ts";
import { type Host, xdgConfigHome } from "../../system/host.ts";
import { follow, statsOf } from "../../system/looking.ts";
import { isWithin } from "../../system/paths.ts";
import { findCommand, variableOf } from "../../system/which.ts";
import type { Places } from "../gates/places.ts";
import type { Agent } from "../types.ts";
import { amendView } from "./shell-view.ts";

/** Nobody can answer a prompt or leave a pager. */
const UNATTENDED = { TERM: "dumb", PAGER: "cat", GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: "true" };

/**
 * Node's pipes are sockets, which Linux does not let a command open again as /dev/stderr, so the output goes through a
 * real one. It is not waited for to the end, since what the command leaves running may hold it open.
 */
const THROUGH_A_PIPE = `exec 3> >(cat); copier=$!
"$0" -c "$1" bash >&3 2>&3 3>&-; code=$?; exec 3>&-
for _ in {1..50}; do kill -0 $copier 2>/dev/null || break; sleep 0.004; done; exit $code`;

/** What the sandbox's refusals look like in a command's output. */
const SYMPTOMS: [RegExp, string][] = [
  [
    /read-only file system|device or resource busy/i,
    "The sandbox keeps these as they are: all outside the project, its .loadout, git's hooks and config, and denied paths. Leave that step to the user.",
  ],
  [
    /ECONNREFUSED|EAI_AGAIN|connection refused|could not resolve|couldn't connect|failure in name resolution|network is unreachable/i,
    "Each command has a network of its own, and reaches only the hosts that the user allows. Start a server and its client in one command.",
  ],
];

export interface Shell extends Started {
  /** What the model should know about the sandbox, given what a command has said. */
  hintsFor: (output: string) => string[];
}

/** The programs on `PATH` with their libraries, wherever they live, and who the user is to git. */
function toolchains(host: Host, places: Places): string[] {
  // The project's own, such as node_modules/.bin, have to stay writable.
  const folders = (variableOf(host, "PATH") ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !isWithin(folder, host.home) && !places.isInside(follow(folder)));
  const git = [
    join(host.home, ".gitconfig"),
    ...["config", "ignore"].map((name) => join(xdgConfigHome(host), "git", name)),
  ];
  return [...folders, ...folders.flatMap((folder) => installationOf(host, join(folder, "-"), true)), ...git];
}

function programFor(host: Host, command: string) {
  const bash = findCommand(host, "bash");
  if (bash && host.platform === "linux") return { command: bash, args: ["-c", THROUGH_A_PIPE, bash, command] };
  return { command: bash ?? "/bin/sh", args: ["-c", `exec 2>&1; ${command}`] };
}

/** A shell that can change the project, read the system, and reach what the allow rules name. It has no key. */
export async function startShell(agent: Agent, command: string, signal: AbortSignal): Promise<Shell> {
  const { runtime, places, gate } = agent.session;
  const { host, sites } = runtime;
  const named = (...tools: string[]) =>
    gate.allows.flatMap(({ rule, paths }) =>
      (tools.includes(rule.tool) && paths?.isLiteral ? paths.roots : []).filter(
        (root) => (statsOf(root) ?? rule.pattern!.endsWith("/**")) && !places.isInside(root) && root !== places.project,
      ),
    );
  const network = gate.allows.flatMap(
    ({ rule }) => (rule.tool === "WebFetch" && /^domain:(.+)/.exec(rule.pattern ?? "")?.[1]?.trim()) || [],
  );
  let hidden: string[] = [];
  const confinement = {
    item: "bash",
    file: sites[0]!.dir,
    folder: places.project,
    project: places.project,
    hubDir: sites[0]!.dir,
    roots: [],
    permissions: {
      read: [...places.own, ...named("Read")],
      write: [places.project, ...named("Edit", "Write")],
      network,
    },
    sandbox: runtime.policy().sandbox,
    amend: async (view: View) => void (hidden = await amendView(view, agent, signal)),
  };
  const env = { ...plainEnvironment(host, places.project), ...UNATTENDED };
  const program = { ...programFor(host, command), cwd: places.cwd, env, hasChannel: false };
  const started = await startConfined(host, confinement, program, () => toolchains(host, places));
  function hintsFor(output: string): string[] {
    if (!started.rules) return [];
    const isRefused = /permission denied|regular files|unsupported file type/i.test(output);
    const met = hidden.filter((path) => isRefused && output.includes(basename(path))).slice(0, 3);
    const forHidden = met.map(
      (path) => `A permission rule hides ${path}. Name the files that you mean, and leave it out.`,
    );
    return [...SYMPTOMS.flatMap(([symptom, hint]) => (symptom.test(output) ? hint : [])), ...forHidden];
  }
  return { ...started, hintsFor };
}
