import { type ErrorCode, LoadoutError, toError, toProblem } from "../../system/errors.ts";
import { type ErrorJson, errorJson, type ErrorType, RunError } from "../../system/run-errors.ts";

const STATUSES: Record<ErrorType, number> = {
  InvalidInputError: 400,
  MissingParameterError: 400,
  PermissionDeniedError: 403,
  NotFoundError: 404,
  TokenLimitExceededError: 413,
  LimitError: 413,
  ConfigError: 500,
  TemplateError: 500,
  SkillError: 500,
  MissingDependencyError: 500,
  MCPError: 502,
  APIError: 502,
  DependencyNotReadyError: 503,
  SkillTimeoutError: 504,
};

/** A limit that passes by itself is a queue's. */
export const statusOf = ({ type, transient }: ErrorJson) => (type === "LimitError" && transient ? 429 : STATUSES[type]);

/** What the hub's commands throw has no type of the runtime's to go by. */
const BY_CODE: Partial<Record<ErrorCode, number>> = {
  moved: 409,
  invalid: 422,
  unresolved: 422,
  unavailable: 502,
  busy: 503,
};

/** A file that cannot be used is no bug, and its reply names it. None for a bug. */
export function expectedFailure(thrown: unknown): LoadoutError | undefined {
  if (thrown instanceof LoadoutError) return thrown;
  if (!(thrown instanceof Error && "syscall" in thrown)) return undefined;
  return toError(toProblem(thrown, (thrown as NodeJS.ErrnoException).path ?? ""));
}

export function hubFailure(thrown: LoadoutError): { status: number; body: object } {
  const error = errorJson(thrown);
  return {
    status: (thrown instanceof RunError ? undefined : BY_CODE[thrown.code]) ?? statusOf(error),
    body: { error },
  };
}
