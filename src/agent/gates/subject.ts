import { type Host, typedPath } from "../../system/host.ts";
import { follow } from "../../system/looking.ts";
import { RunError } from "../../system/run-errors.ts";

export const LONGEST_PATH = 4096;

export const withTilde = (path: string) => path.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, "~");

/** `path` is absolute, and `real` is where it leads through every link. */
export interface PathSubject {
  kind: "path";
  access: "read" | "write";
  path: string;
  real: string;
}

export type Subject = PathSubject | { kind: "command" | "name"; text: string; aliases?: string[] };

export function pathSubject(host: Host, access: PathSubject["access"], typed: string): PathSubject {
  if (typed.length > LONGEST_PATH || typed.includes("\0")) throw new RunError("InvalidInputError", "that is no path");
  const path = typedPath(host, typed);
  return { kind: "path", access, path, real: follow(path) };
}

/** The file that the gate has judged. A link may have taken its place while the user was being asked. */
export function judgedFile(subject: Subject | undefined): string {
  const { path, real } = subject as PathSubject;
  if (follow(real) === real) return real;
  throw new RunError("PermissionDeniedError", `${path} has become a link since it was allowed`);
}
