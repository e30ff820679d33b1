export interface ErrorDetails {
  /** The call is safe to repeat, and may work a moment later. */
  transient?: boolean;
  data?: Record<string, unknown>;
  /** The step that settles it. */
  hint?: string;
  path?: string;
  line?: number;
  cause?: unknown;
}

/** The base of the runtime's errors. Each keeps its type, data and cause on its way to and from Loadout. */
export class LoadoutError extends Error {
  readonly transient: boolean;
  readonly data: Record<string, unknown>;
  readonly hint: string | undefined;
  readonly path: string | undefined;
  readonly line: number | undefined;

  constructor(message = "", { transient = false, data = {}, hint, path, line, cause }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.name = new.target.name;
    this.transient = transient;
    this.data = data;
    this.hint = hint;
    this.path = path;
    this.line = line;
  }
}

/** A prompt's parameter is missing or null. `data.parameter` names it. */
export class MissingParameterError extends LoadoutError {}
/** A prompt cannot be loaded or rendered. */
export class TemplateError extends LoadoutError {}
/** The messages do not fit the window, even after compaction. */
export class TokenLimitExceededError extends LoadoutError {}
/** An input does not fit, or a function of the SDK was called wrongly. */
export class InvalidInputError extends LoadoutError {}
/** A declaration is wrong. */
export class ConfigError extends LoadoutError {}
export class NotFoundError extends LoadoutError {}
export class MCPError extends LoadoutError {}
export class APIError extends LoadoutError {}
/** `data.chain` leads from what was asked for to what failed. */
export class DependencyNotReadyError extends LoadoutError {}
/** A program, a path, an interpreter or an import is missing. */
export class MissingDependencyError extends LoadoutError {}
/** The skill has not declared what it tried to use. */
export class PermissionDeniedError extends LoadoutError {}
export class SkillTimeoutError extends LoadoutError {}
/** A limit of size or of waiting calls was passed. */
export class LimitError extends LoadoutError {}
/** Any other failure of a skill. */
export class SkillError extends LoadoutError {}
