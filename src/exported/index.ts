// The package's main export. Whatever is exported here has to keep working.
import { countTokens as count } from "../models/counting/given.ts";
import { open } from "./open.ts";
import { withExportedErrors } from "./thrown.ts";
import type { Countable, OpenOptions, Runtime, TokenCount } from "./types.ts";

export * from "../runtime/sdk/errors.ts";
export type * from "../agent/published.ts";
export type * from "./types.ts";

/** The hubs' APIs, servers, skills and prompts in this process. Nothing starts until it is used. */
export const openRuntime = (options: OpenOptions = {}): Runtime => open(options);

/** Needs no hub. `model` is `provider/model` or a model's own name. */
export const countTokens = (what: Countable): Promise<TokenCount> =>
  withExportedErrors(() => count({ ...what }), "InvalidInputError");
