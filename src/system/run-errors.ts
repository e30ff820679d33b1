import { type ErrorCode, LoadoutError, toProblem } from "./errors.ts";
import type { Fields } from "./values.ts";

/** The runtime's errors, by the names that both SDKs, `--json` and `/api` give them. */
const CODES = {
  /** A prompt's parameter is missing or null. `data.parameter` names it. */
  MissingParameterError: "invalid",
  TemplateError: "invalid",
  TokenLimitExceededError: "limit",
  /** A skill's input does not fit its schema, or it called an SDK function wrongly. */
  InvalidInputError: "invalid",
  /** A declaration is wrong, or names something that does not exist. */
  ConfigError: "invalid",
  NotFoundError: "not-found",
  MCPError: "unavailable",
  APIError: "unavailable",
  /** `data.chain` leads from what was asked for to what failed. */
  DependencyNotReadyError: "unavailable",
  /** A program, a path, an interpreter or an import. */
  MissingDependencyError: "unresolved",
  PermissionDeniedError: "denied",
  SkillTimeoutError: "unavailable",
  /** A limit of size or of waiting calls. */
  LimitError: "limit",
  /** Whatever else a skill raised, or its process ended. */
  SkillError: "unavailable",
} satisfies Record<string, ErrorCode>;

export type ErrorType = keyof typeof CODES;
export const ERROR_TYPES = Object.keys(CODES) as ErrorType[];

interface RunDetails {
  path?: string;
  line?: number;
  hint?: string;
  cause?: unknown;
  /** The same call may work a moment later, and is safe to repeat. */
  transient?: boolean;
  data?: Fields;
}

export class RunError extends LoadoutError {
  override readonly name: ErrorType;
  readonly transient: boolean;
  readonly data: Fields | undefined;

  constructor(type: ErrorType, message: string, { transient = false, data, ...details }: RunDetails = {}) {
    super(CODES[type], message, details);
    this.name = type;
    this.transient = transient;
    this.data = data;
  }
}

export const invalidInput = (message: string, hint?: string) => new RunError("InvalidInputError", message, { hint });

export const isRunError = (error: unknown, type: ErrorType): error is RunError =>
  error instanceof RunError && error.name === type;

/** An error as it crosses a process border, or stands in a log. */
export interface ErrorJson {
  type: ErrorType;
  message: string;
  path?: string;
  line?: number;
  hint?: string;
  transient?: boolean;
  data?: Fields;
  cause?: ErrorJson;
}

const TYPES: Partial<Record<ErrorCode, ErrorType>> = {
  usage: "InvalidInputError",
  limit: "LimitError",
  "not-found": "NotFoundError",
  denied: "PermissionDeniedError",
  untrusted: "PermissionDeniedError",
  outside: "PermissionDeniedError",
  unavailable: "SkillError",
  busy: "LimitError",
};
const MOST_CAUSES = 10;

export function errorJson(error: unknown, depth = 0): ErrorJson {
  if (!(error instanceof Error)) return { type: "SkillError", message: String(error) };
  const cause = error.cause === undefined || depth >= MOST_CAUSES ? undefined : errorJson(error.cause, depth + 1);
  if (!(error instanceof LoadoutError)) return { type: "SkillError", message: error.message, cause };
  const { path, ...problem } = toProblem(error, "");
  const own = error instanceof RunError && {
    type: error.name,
    transient: error.transient || undefined,
    data: error.data,
  };
  return { type: TYPES[error.code] ?? "ConfigError", ...own, ...problem, ...(path && { path }), cause };
}

export const errorFrom = ({ type, message, cause, ...details }: ErrorJson): RunError =>
  new RunError(ERROR_TYPES.includes(type) ? type : "SkillError", message, {
    ...details,
    cause: cause && errorFrom(cause),
  });
