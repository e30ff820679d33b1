import { isFields } from "../../system/values.ts";
import type { ServerForm } from "./mcp.ts";
import { REFERENCES } from "./mcp-references.ts";
import { variablesUnder } from "./mcp-variables.ts";

export const REMOTE_TYPES = { http: "http", sse: "sse" };
export const ALL_TYPES = { stdio: "stdio", ...REMOTE_TYPES };
export const GEMINI_KEYS = { hasCwd: true, allowKey: "includeTools", denyKey: "excludeTools" } as const;

export const isServer = (entry: unknown) => isFields(entry) && ("command" in entry || "url" in entry);

/** Codex expands nothing. It takes the names of the variables to pass on, or to read a header from. */
export const CODEX: ServerForm = {
  references: REFERENCES.none,
  headersKey: "http_headers",
  hasCwd: true,
  lacksSse: true,
  allowKey: "enabled_tools",
  denyKey: "disabled_tools",
  withholdsEnv: "all",
  keyFor: (name) => name.replace(/[^\w-]/g, "_"),
  byName: variablesUnder({ passed: "env_vars", bearer: "bearer_token_env_var", headers: "env_http_headers" }),
};

/** OpenCode 2 nests its servers under `mcp.servers`, which in the flat form could also be one server of that name. */
const NESTING = /^(?:servers|timeout|type|command|environment|cwd|url|headers|oauth|enabled)$/;

export const OPENCODE: ServerForm = {
  references: REFERENCES.opencode,
  types: { stdio: "local", http: "remote", sse: "remote" },
  commandIsList: true,
  envKey: "environment",
  hasCwd: true,
  skips: (name, entry) => NESTING.test(name) && !isServer(entry),
};
