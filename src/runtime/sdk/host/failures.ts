import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { isWithin } from "../../../system/paths.ts";
import type { ErrorJson, ErrorType } from "../../../system/run-errors.ts";
import type { Signs } from "../../hosts/diagnosis.ts";
import * as errors from "../errors.ts";

const { LoadoutError, ...TYPES } = errors;
const MOST_CAUSES = 10;

type Thrown = NodeJS.ErrnoException & { stderr?: unknown; errors?: unknown[] };

export function errorFrom({ type, message, cause, ...details }: ErrorJson, isCause = false): Error {
  const error = new TYPES[type](message, { ...details, cause: cause && errorFrom(cause, true) });
  // It did not happen at this line of the skill.
  if (isCause) error.stack = String(error);
  return error;
}

/** The innermost frame in the skill's own code. */
function placeOf({ stack = "" }: Error, roots: string[]): { path?: string; line?: number } {
  for (const [, file = "", line] of stack.matchAll(/(?:^|\(|at (?:async )?)((?:file:\/\/)?(?:\/|\w:\\).*?):(\d+)/gm)) {
    const path = file.startsWith("file:") ? fileURLToPath(file) : file;
    if (!path.includes("node_modules") && roots.some((root) => isWithin(root, path)))
      return { path, line: Number(line) };
  }
  return {};
}

function signsOf({ code, syscall, path, message, stderr }: Thrown): Signs {
  if (code === "ERR_MODULE_NOT_FOUND" || code === "MODULE_NOT_FOUND")
    return { module: /'(.*?)'/.exec(message)?.[1] ?? "" };
  if (syscall?.startsWith("spawn")) return { program: path };
  if (message.startsWith("Command failed")) return { child: Buffer.isBuffer(stderr) ? stderr.toString() : "" };
  return syscall && typeof path === "string" ? { file: path } : {};
}

function isJson(value: unknown): boolean {
  try {
    return JSON.stringify(value) !== "{}";
  } catch {
    return false;
  }
}

function described(error: unknown, roots: string[], signs: Signs, depth = 0): ErrorJson {
  if (!(error instanceof Error))
    return { type: "SkillError", message: typeof error === "string" ? error : inspect(error) };
  // A connection to a name with several addresses fails with an AggregateError that has no message.
  const inner = error.cause ?? (error instanceof AggregateError ? (error as Thrown).errors?.[0] : undefined);
  const cause = inner === undefined || depth >= MOST_CAUSES ? undefined : described(inner, roots, signs, depth + 1);
  if (!(error instanceof LoadoutError)) {
    Object.assign(signs, signsOf(error));
    const exception = error.name === "Error" ? error.constructor.name || error.name : error.name;
    const message = `${exception}: ${error.message}`;
    return { type: "SkillError", message, data: { exception }, ...placeOf(error, roots), cause };
  }
  const { message, transient, data, hint, path, line } = error;
  const type = (Object.entries(TYPES).find(([, kind]) => error instanceof kind)?.[0] ?? "SkillError") as ErrorType;
  const place = path === undefined ? placeOf(error, roots) : { path, line };
  return { type, message, transient, data: isJson(data) ? data : undefined, hint, ...place, cause };
}

/** The `error` of a JSON-RPC answer. */
export function errorMember(error: unknown, roots: string[]) {
  const signs: Signs = {};
  const data = described(error, roots, signs);
  return { code: -32000, message: data.message, data: error instanceof LoadoutError ? data : { ...data, signs } };
}
