import { LoadoutError } from "../../system/errors.ts";
import { asText, type Fields, isFields, omit, valueAt } from "../../system/values.ts";
import type { Dialect } from "./dialect.ts";
import { isSwitchedOff, OFF_KEYS, serverDialect, type ServerForm } from "./mcp.ts";
import { ALL_TYPES, GEMINI_KEYS, isServer, OPENCODE, REMOTE_TYPES } from "./mcp-forms.ts";
import { REFERENCES } from "./mcp-references.ts";
import { variablesUnder } from "./mcp-variables.ts";
import { nesting, onFields, renaming, requiring, reshaped, type Step } from "./reshape.ts";

/** Unless the form says otherwise, values are taken literally, so a reference goes through the launcher. */
const servers =
  (form: Partial<ServerForm>, ...steps: Step[]) =>
  () =>
    reshaped(serverDialect({ references: REFERENCES.none, ...form }), steps);

/** The one key that switches a server off. The tool ignores the other spellings, and leaves such a server on. */
const offWhen = (key: string, off: boolean) =>
  onFields(
    (entry) => (isSwitchedOff(entry) ? { ...omit(entry, OFF_KEYS), [key]: off } : entry),
    (entry) => ({ ...omit(entry, [...OFF_KEYS, key]), enabled: entry[key] === off ? false : undefined }),
  );

/** Pool lists headers as "Name: value". */
const headerLines = onFields(
  ({ headers, ...entry }) => ({
    ...entry,
    headers: isFields(headers) ? Object.entries(headers).map(([name, value]) => `${name}: ${asText(value)}`) : headers,
  }),
  ({ headers, ...entry }) => ({
    ...entry,
    headers: Array.isArray(headers) ? Object.fromEntries(headers.map(splitHeader)) : headers,
  }),
);

function splitHeader(line: unknown): [string, string] {
  const [, name, value = ""] = /^([^:]+): ?(.*)$/s.exec(typeof line === "string" ? line : "") ?? [];
  if (name === undefined) throw new LoadoutError("invalid", 'each of headers should be "Name: value"');
  return [name, value];
}

const asTransport = renaming({ type: "transport" });
const asServerUrl = renaming({ url: "serverUrl" });
const named = requiring((_entry, name) => ({ name }));
const notEnabled = offWhen("enabled", false);
const disabled = offWhen("disabled", true);
const isRemote = (entry: Fields) => "url" in entry;

const lacksSse = true;
const hasCwd = true;
const typed = { types: ALL_TYPES };
const streamable = (http: string) => ({ types: { ...ALL_TYPES, http } });
const bearerIn = (bearer: string) => ({ byName: variablesUnder({ bearer }) });
const GOOSE_OWN_TYPES = ["builtin", "platform", "frontend", "inline_python"];

export const MORE_SERVERS: Record<string, () => Dialect> = {
  "mcp-stdio": servers({ lacksRemote: true }),
  "mcp-basic": servers({}),
  "mcp-typed": servers(typed),
  "mcp-transport": servers(typed, asTransport),
  "mcp-amp": servers({ lacksSse }),
  "mcp-antigravity": servers({}, asServerUrl),
  "mcp-bob": servers({ types: { http: "streamable-http" }, defaultsToSse: true }),
  "mcp-cline": servers({ types: { http: "streamableHttp", sse: "sse" }, references: REFERENCES.editor }, disabled),
  "mcp-cline-cli": servers({ types: { http: "streamableHttp", sse: "sse" } }, disabled),
  "mcp-codewhale": servers(bearerIn("bearer_token_env_var")),
  // Continue drops the whole file over one entry that it cannot read. Its `${{ secrets.NAME }}` works in YAML only.
  "mcp-continue": servers(typed),
  "mcp-crush": servers({ ...typed, allowKey: "enabled_tools", denyKey: "disabled_tools" }, disabled),
  "mcp-deepagents": servers({ ...typed, allowKey: "allowedTools", denyKey: "disabledTools" }),
  "mcp-fx": servers(
    {
      types: { ...REMOTE_TYPES, stdio: "local" },
      commandIsList: true,
      envKey: OPENCODE.envKey,
      byName: variablesUnder({ bearer: "bearer_token_env", headers: "header_env" }),
      lacksAuthorization: true,
    },
    notEnabled,
  ),
  "mcp-goose": servers(
    {
      ...streamable("streamable_http"),
      // Goose still parses `type: sse`, but refuses to connect.
      lacksSse,
      envKey: "envs",
      skips: (_name, entry) => GOOSE_OWN_TYPES.includes(asText(valueAt(entry, ["type"]))),
    },
    notEnabled,
    requiring((entry, name) => ({ name, enabled: true, args: isRemote(entry) ? undefined : [] })),
    renaming({ command: "cmd", url: "uri" }),
  ),
  "mcp-grok": servers({}, notEnabled),
  "mcp-hermes": servers(
    { types: { sse: "sse" }, allowKey: "include", denyKey: "exclude" },
    asTransport,
    nesting("tools", ["include", "exclude"]),
    notEnabled,
  ),
  "mcp-kimi": servers(
    { ...typed, ...bearerIn("bearerTokenEnvVar"), allowKey: "enabledTools", denyKey: "disabledTools" },
    asTransport,
    notEnabled,
  ),
  "mcp-kiro": servers({ references: REFERENCES.braces, denyKey: "disabledTools" }, disabled),
  "mcp-muse": servers({ ...streamable("streamable_http"), lacksSse }, asTransport, notEnabled),
  "mcp-openclaw": servers(
    {
      references: REFERENCES.braces,
      types: { http: "streamable-http" },
      defaultsToSse: true,
      hasCwd,
      allowKey: "include",
    },
    asTransport,
    nesting("toolFilter", ["include"]),
    notEnabled,
  ),
  "mcp-pool": servers(
    { types: REMOTE_TYPES, hasCwd, allowKey: "enabled_tools", denyKey: "deny" },
    headerLines,
    nesting("transport", ["type", "url", "headers"], isRemote),
  ),
  "mcp-reasonix": servers({ types: { http: "http" }, lacksSse }, offWhen("auto_start", false), named),
  "mcp-roo": servers({ types: { http: "streamable-http", sse: "sse" }, denyKey: "disabledTools" }),
  "mcp-serverurl": servers({ references: REFERENCES.editor, denyKey: "disabledTools" }, asServerUrl),
  "mcp-tabnine": servers({ types: REMOTE_TYPES, ...GEMINI_KEYS }),
  "mcp-vibe": servers(
    { ...streamable("streamable-http"), ...bearerIn("api_key_env"), lacksSse, denyKey: "disabled_tools" },
    asTransport,
    disabled,
    named,
  ),
  "mcp-vtcode": servers({ ...bearerIn("api_key_env"), lacksSse }, renaming({ url: "endpoint" }), notEnabled, named),
  "mcp-warp": servers({ hasCwd }, renaming({ cwd: "working_directory" })),
  "mcp-zcode": servers({ types: REMOTE_TYPES }, offWhen("enable", false)),
  // An entry with `settings` alone configures one of Zed's extensions.
  "mcp-zed": servers({ lacksSse, skips: (_name, entry) => isFields(entry) && !isServer(entry) }, notEnabled),
};
