import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Host } from "../../system/host.ts";
import { follow } from "../../system/looking.ts";
import { ERROR_TYPES, errorFrom, errorJson, RunError } from "../../system/run-errors.ts";
import { type Fields, isFields } from "../../system/values.ts";
import { findCommand } from "../../system/which.ts";
import { accessTo, isInAny, type Rules } from "../sandbox/access.ts";
import { entryFor } from "../sandbox/proxy.ts";
import type { Output } from "./output.ts";
import type { HostSpec } from "./types.ts";

/** What an SDK knows of an exception, beyond its message. */
export interface Signs {
  module?: string;
  program?: string | undefined;
  file?: string;
  /** `HOST:PORT` */
  address?: string;
  /** It could not make a socket. */
  socket?: boolean;
  /** A child process failed, and this is its stderr if the skill caught that. */
  child?: string;
}

/** All that is known when a call fails. */
export interface Scene {
  host: Host;
  spec: HostSpec;
  output: Output;
  /** None without a sandbox. */
  rules: Rules | undefined;
  /** What the proxy refused in this call. */
  refused: string | undefined;
}

type Finding = [type: "MissingDependencyError" | "PermissionDeniedError", what: string, hint: string, data: Fields];

const MOST_CAUSES = 10;
const NO_MODULE = /No module named '?([\w.]+)|Cannot find (?:module|package) '(.+?)'|cannot load such file -- (\S+)/;
const NO_PROGRAM = /([^\s:]+): (?:command )?not found$|env: ['‘]?([^\s'’:]+)['’]?: No such|execvp (.+?): No such/m;
const READ_ONLY = /read-only file system|EROFS/i;
const FILE_FAULT =
  /^.*(?:read-only file system|no such file|permission denied|operation not permitted|directory nonexistent).*$/gim;
const PATH = /['"‘]([^'"‘’]+)['"’]|(?:^|[\s:])((?:\.\.?)?\/[^\s:'"]+)|(?:create|open) ([^\s:]+):/;
const NO_NETWORK =
  /name resolution|Name or service not known|nodename nor servname|resolve host|\bENOTFOUND|EAI_AGAIN|ENETUNREACH|network is unreachable|ECONNREFUSED|connection refused|Failed to connect/i;
const ADDRESS = /(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|resolve host:|connect to) ([\w.:-]+)(?: port (\d+))?/;
const NO_SOCKET = /(?:connect|listen) EPERM/;
/** The sandbox has its own. */
const PRIVATE = ["/run/loadout", "/dev", "/proc"];

const firstGroup = (pattern: RegExp, text: string) => pattern.exec(text)?.slice(1).find(Boolean);

function missingPart({ host, spec, rules }: Scene, signs: Signs, text: string): Finding | undefined {
  const module = signs.module ?? firstGroup(NO_MODULE, text);
  if (module !== undefined) {
    const how = {
      python: "Install it for the skill's Python: the one that `python:` names, or else the hub's .venv.",
      node: "Install it with npm in the skill's folder or the hub, or correct the import.",
      subprocess: "Install it where the skill's command finds it.",
    };
    const isSdk = spec.type === "python" && /^(?:loadout|cc_?switch)\b/.test(module);
    const hint = isSdk ? "All of the SDK is in one module: `from loadout import Skill`." : how[spec.type];
    return ["MissingDependencyError", `cannot import ${module}`, hint, { module }];
  }
  const program = signs.program ?? firstGroup(NO_PROGRAM, text);
  if (program === undefined) return undefined;
  const path = findCommand({ ...host, cwd: spec.folder }, program);
  if (path && rules && accessTo(rules, follow(path)) === "none")
    return ["PermissionDeniedError", `may not run ${path}`, `Add ${program} to \`requires.commands\`.`, { program }];
  return ["MissingDependencyError", `cannot run ${program}`, "Install it, or put it on PATH.", { program }];
}

function deniedFile({ spec }: Scene, rules: Rules, signs: Signs, text: string): Finding | undefined {
  for (const [line] of text.matchAll(FILE_FAULT)) {
    const named = signs.file ?? firstGroup(PATH, line.replace(/^\S+: (?:(?:line )?\d+: )?(?=.*: )/, ""));
    const path = named && resolve(spec.folder, named);
    const isWrite = READ_ONLY.test(line);
    if (!path && isWrite)
      return [
        "PermissionDeniedError",
        "may not write there",
        "Add the folder to `permissions.write`.",
        { permission: "write" },
      ];
    if (!path || isInAny(PRIVATE, path)) continue;
    const access = accessTo(rules, follow(path));
    const isRefused = isWrite || (access === "read" && /not permitted/i.test(line));
    if (!isRefused && access !== "none") continue;
    // What is closed is not there at all, so the error does not say whether it was to be read or written.
    const permission = !isRefused && existsSync(path) ? "read" : "write";
    const hint = isRefused
      ? "Add its folder to `permissions.write`, or write below $TMPDIR."
      : "Add it to `permissions.read`, or its folder to `permissions.write`. Loadout's state stays closed.";
    return ["PermissionDeniedError", `may not ${isRefused ? "write" : "use"} ${path}`, hint, { permission, path }];
  }
  return undefined;
}

function deniedNetwork({ spec, refused }: Scene, signs: Signs, text: string): Finding | undefined {
  if (refused === undefined && (signs.socket || NO_SOCKET.test(text))) {
    const hint = "No permission opens one. Reach that service through an MCP server or an API.";
    return ["PermissionDeniedError", "may not use a Unix socket", hint, { permission: "network" }];
  }
  if (refused === undefined && !NO_NETWORK.test(text)) return undefined;
  const address = refused ?? signs.address ?? ADDRESS.exec(text)?.slice(1).filter(Boolean).join(":");
  const isDeclared = refused === undefined && address && entryFor(spec.permissions.network, address);
  const hint = isDeclared
    ? "It is declared, but can be reached only through the proxy in $HTTPS_PROXY."
    : `Add ${address ?? "the host"} to \`permissions.network\`.`;
  const what = address ? `may not connect to ${address}` : "may not use the network";
  return ["PermissionDeniedError", what, hint, { permission: "network", address }];
}

/** A relative path that would be right from the project, which is where those of `permissions` start. */
function wrongStart({ spec: { project, permissions } }: Scene, { file }: Signs): string | undefined {
  if (typeof file !== "string" || isAbsolute(file)) return undefined;
  const isDeclared = isInAny([...permissions.read, ...permissions.write], resolve(project, file));
  return isDeclared ? `A skill starts in its own folder. The project's ${file} is below $LOADOUT_PROJECT.` : undefined;
}

function chainText(error: unknown): string {
  return error instanceof Error ? `${error.message}\n${chainText(error.cause)}` : "";
}

/** Tells a missing part and a refusal of the sandbox from any other failure. `said` is the process's own stderr. */
export function diagnose(scene: Scene, error: RunError, signs: Signs, said: string): RunError {
  const { spec, rules } = scene;
  const text = (error.data?.ended ? "" : chainText(error)) + said;
  const finding =
    missingPart(scene, signs, text) ??
    (rules && (deniedNetwork(scene, signs, text) ?? deniedFile(scene, rules, signs, text)));
  const advice = wrongStart(scene, signs);
  if (!finding) return advice ? errorFrom({ ...errorJson(error), hint: advice }) : error;
  const [type, what, hint, data] = finding;
  const { path, line } = error.details;
  return new RunError(type, `${spec.item} ${what}`, {
    path,
    line,
    hint: advice ?? hint,
    data: { ...data, ended: error.data?.ended },
    cause: error,
  });
}

/** A subprocess may send anything. */
function errorIn(sent: Fields, scene: Scene, depth = 0): RunError {
  const text = (value: unknown) => (typeof value === "string" ? scene.output.mask(value) : undefined);
  const type = ERROR_TYPES.find((known) => known === sent.type) ?? "SkillError";
  return new RunError(type, text(sent.message) || "it failed, and did not say why", {
    path: typeof sent.path === "string" ? sent.path : depth === 0 ? scene.spec.file : undefined,
    line: typeof sent.line === "number" ? sent.line : undefined,
    hint: text(sent.hint),
    transient: sent.transient === true,
    data: isFields(sent.data) ? sent.data : undefined,
    cause: isFields(sent.cause) && depth < MOST_CAUSES ? errorIn(sent.cause, scene, depth + 1) : undefined,
  });
}

/** From the `error` of a JSON-RPC answer. One that the skill gave a type keeps it. */
export function answeredError(member: unknown, scene: Scene): RunError {
  const { message, data }: Fields = isFields(member) ? member : { message: member };
  const sent: Fields = { message, ...(isFields(data) && data) };
  const isTyped = ERROR_TYPES.some((type) => type === sent.type);
  const error = errorIn(isTyped ? sent : { data, ...sent }, scene);
  if (isTyped && !isFields(sent.signs)) return error;
  const signs = (scene.spec.type === "subprocess" ? { child: "" } : (sent.signs ?? {})) as Signs;
  return diagnose(
    scene,
    error,
    signs,
    signs.child === undefined ? "" : `${scene.output.mask(signs.child)}\n${scene.output.lastWords()}`,
  );
}
