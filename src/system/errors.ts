/** Something that went wrong, or deserves a word, about one file. `hint` is the step that settles it. */
export interface Problem {
  path: string;
  line?: number;
  message: string;
  hint?: string;
}

export type ErrorCode =
  | "usage"
  | "invalid"
  | "limit"
  | "outside"
  | "moved"
  | "busy"
  | "newer-format"
  | "untrusted"
  | "unresolved"
  | "unavailable"
  | "not-found"
  | "denied"
  | "login";

interface Details {
  path?: string;
  line?: number;
  hint?: string;
  cause?: unknown;
}

/** A failure that the user can act on. Branch on `code`, never on the wording. */
export class LoadoutError extends Error {
  readonly code: ErrorCode;
  readonly details: Details;

  constructor(code: ErrorCode, message: string, details: Details = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.details = details;
  }
}

export const usageError = (message: string, hint?: string) => new LoadoutError("usage", message, { hint });

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const NO_SPACE = { hint: "Free some space and run the command again." };
const NO_ACCESS = { message: "permission denied", hint: "Check the owner and mode of the file and its folder." };
const SYSTEM_FAULTS: Record<string, { message: string; hint?: string }> = {
  ENOSPC: { message: "the disk is full", ...NO_SPACE },
  EDQUOT: { message: "the disk quota is used up", ...NO_SPACE },
  EFBIG: { message: "the file would pass the system's size limit", ...NO_SPACE },
  EACCES: NO_ACCESS,
  EPERM: NO_ACCESS,
  EROFS: { message: "the file system is read-only" },
  ELOOP: { message: "its links form a loop" },
  ENOTDIR: { message: "a file stands where a folder is needed" },
  EISDIR: { message: "a folder stands where a file is needed" },
};

/** Describes an expected failure. Anything else is a bug and is thrown on, so that it cannot pass as bad input. */
export function toProblem(error: unknown, path: string): Problem {
  if (error instanceof LoadoutError) {
    const { line, hint } = error.details;
    return { path: error.details.path ?? path, line, message: error.message, hint };
  }
  if (!(error instanceof Error && "syscall" in error)) throw error;
  // Where something else is missing, such as a program, Node's own message says what.
  if (errorCode(error) === "ENOENT" && "path" in error && error.path === path)
    return { path, message: "there is no such file or folder" };
  return { path, ...(SYSTEM_FAULTS[errorCode(error) ?? ""] ?? { message: error.message }) };
}

/** The inverse of `toProblem`, for a fault in a file that stops the whole command. */
export const toError = (problem: Problem) => new LoadoutError("invalid", problem.message, problem);

/** Runs `work`, and notes an expected failure in `problems` instead of throwing: one bad file never stops the rest. */
export function attempt<T>(problems: Problem[], path: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    problems.push(toProblem(error, path));
    return undefined;
  }
}

/** Runs `work`, and puts a failure that names no file down to this one. */
export function blaming<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof LoadoutError) error.details.path ??= path;
    throw error;
  }
}

/** What was thrown may be any value. */
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** The message and its hint as one text, for a reader that gets nothing else. */
export const explain = ({ message, details: { hint } }: LoadoutError) => (hint ? `${message}. ${hint}` : message);
