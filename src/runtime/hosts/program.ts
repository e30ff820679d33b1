import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { isFile, moduleFiles } from "../../hub/callables/modules.ts";
import { Disk } from "../../system/disk.ts";
import type { Host } from "../../system/host.ts";
import { follow } from "../../system/looking.ts";
import { RunError } from "../../system/run-errors.ts";
import { findCommand, variableOf } from "../../system/which.ts";
import { SOURCE_FILE } from "../sandbox/hub-contents.ts";
import { installationOf, isShim } from "../sandbox/installations.ts";
import type { Program } from "../sandbox/types.ts";
import type { HostSpec } from "./types.ts";

/** All that a skill gets of its caller's variables. */
const INHERITED = "PATH LANG LC_ALL LC_CTYPE TZ SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS".split(" ");
/** No program starts on Windows without these. */
const INHERITED_ON_WINDOWS = "SYSTEMROOT COMSPEC PATHEXT TEMP TMP USERPROFILE".split(" ");
/** For every type, since a subprocess or a child may be Python too. */
const FOR_PYTHON = { PYTHONDONTWRITEBYTECODE: "1", PYTHONUNBUFFERED: "1", PYTHONUTF8: "1" };

export interface Launch {
  program: Program;
  /** What the sandbox has to open for the program itself. */
  readable: () => string[];
}

/** The variables that hold no key. */
export function plainEnvironment(host: Host, project: string): Record<string, string> {
  const names = host.platform === "win32" ? [...INHERITED, ...INHERITED_ON_WINDOWS] : INHERITED;
  const inherited = names.map((name) => [name, variableOf(host, name)]).filter(([, value]) => value !== undefined);
  return { ...(Object.fromEntries(inherited) as Record<string, string>), HOME: host.home, LOADOUT_PROJECT: project };
}

function environmentOf(host: Host, spec: HostSpec): Record<string, string> {
  const [broken] = Object.entries(spec.env).find((variable) => variable.join().includes("\0")) ?? [];
  if (broken !== undefined)
    throw new RunError("ConfigError", `env.${broken} holds a NUL character`, { path: spec.file });
  return { ...plainEnvironment(host, spec.project), ...FOR_PYTHON, ...spec.env };
}

const missing = (spec: HostSpec, program: string, hint: string, cause?: unknown) =>
  new RunError("MissingDependencyError", `${spec.item} needs ${program}, which is not there`, {
    path: spec.file,
    hint,
    cause,
    data: { program },
  });

/** A version manager's shim chooses by files and variables that the sandbox hides, so it is asked beforehand. */
async function behindShim(host: Host, spec: HostSpec, shim: string): Promise<string> {
  const args = ["-E", "-S", "-c", "import sys; sys.stdout.write(sys.executable)"];
  try {
    return (await promisify(execFile)(shim, args, { cwd: spec.folder, env: host.env, timeout: 20_000 })).stdout;
  } catch (error) {
    throw missing(spec, `the Python behind ${shim}`, "Install that version, or name another with `python:`.", error);
  }
}

async function pythonFor(host: Host, spec: HostSpec): Promise<string> {
  const inVenv = host.platform === "win32" ? "Scripts/python.exe" : "bin/python";
  const names = spec.python
    ? [spec.python, `${spec.python}/${inVenv}`]
    : [join(spec.hubDir, ".venv", inVenv), "python3", "python"];
  const [python] = names.flatMap((name) =>
    [spec.folder, spec.hubDir].flatMap((cwd) => findCommand({ ...host, cwd }, name) ?? []),
  );
  if (!python) throw missing(spec, spec.python ?? "python3", "Install Python 3.9 or later, or name it with `python:`.");
  const isOnPath = (variableOf(host, "PATH") ?? "").split(delimiter).includes(dirname(python));
  return isShim(python) && isOnPath ? behindShim(host, spec, python) : python;
}

export async function launchOf(host: Host, spec: HostSpec): Promise<Launch> {
  const [node, script] = host.program;
  const dist = dirname(follow(script));
  const [nodeSdk, pythonSdk] = [join(dist, "skill"), join(dirname(dist), "sdk", "python")];
  const env = environmentOf(host, spec);
  const inside = { ...host, cwd: spec.folder, env };
  if (spec.sandbox === "off" || host.platform !== "linux")
    Object.assign(env, host.env.TMPDIR && { TMPDIR: host.env.TMPDIR }, spec.env);
  if (spec.sandbox !== "off" && spec.permissions.network.length > 0)
    env.NODE_OPTIONS = `--require ${JSON.stringify(join(nodeSdk, "proxied.cjs"))} ${env.NODE_OPTIONS ?? ""}`;

  let [command = "", ...args] = spec.command ?? [];
  if (spec.type === "node") [command, args] = [node, [join(nodeSdk, "host.mjs")]];
  else if (spec.type === "python") [command, args] = [await pythonFor(host, spec), [join(pythonSdk, "run_skill.py")]];
  else {
    const found = findCommand(inside, command) ?? findCommand({ ...inside, cwd: spec.hubDir }, command);
    if (!found) throw missing(spec, command, "Install it, make it executable, or correct `command`.");
    command = found;
  }
  // As activating it would, so that the programs of its packages are found.
  if (spec.type === "python" && existsSync(join(dirname(command), "../pyvenv.cfg")))
    env.PATH = [dirname(command), env.PATH].filter(Boolean).join(delimiter);

  const readable = () => {
    const required = (spec.programs ?? []).flatMap((name) => findCommand(inside, name) ?? []);
    const scripts = args.filter((arg) => isAbsolute(arg) && SOURCE_FILE.test(arg));
    const certificates = [env.SSL_CERT_FILE, env.SSL_CERT_DIR, env.NODE_EXTRA_CA_CERTS].flatMap((path) =>
      path && isAbsolute(path) ? path : [],
    );
    // Node opens the sandbox's proxy for any skill, and some builds of it need their shared libraries.
    const programs = [node, command, ...required].flatMap((program) => installationOf(inside, program));
    return [nodeSdk, pythonSdk, ...scripts, ...certificates, ...programs];
  };
  return { program: { command, args, cwd: spec.folder, env, hasChannel: spec.type === "node" }, readable };
}

/** The file of a Python or Node skill. */
export function moduleOf({ item, file, roots, module = "", type }: HostSpec): string {
  const disk = new Disk();
  const found = moduleFiles(roots, module, type).find((path) => isFile(disk, path));
  if (found) return found;
  const hint = `Correct \`module\`. It is looked for in ${roots.join(" and ")}.`;
  throw new RunError("MissingDependencyError", `${item} has no module ${module}`, {
    path: file,
    hint,
    data: { module },
  });
}
