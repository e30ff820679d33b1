import * as v from "valibot";
import { defined, type Fields, isFields, nonEmpty, omit } from "../system/values.ts";
import { exposure, type Exposure, plainFilter, type ToolFilter, toolFilter } from "./exposure.ts";
import {
  check,
  FieldError,
  flag,
  type KeyPath,
  list,
  number,
  oneOf,
  ours,
  overridesByTool,
  text,
  textMap,
} from "./schema.ts";

/** An MCP server in the hub's vocabulary. It has `command` or `url`, and its strings may hold references. */
export type Server = {
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
  url?: string;
  /** Streamable HTTP unless this says otherwise. */
  type?: "sse";
  headers?: Record<string, string>;
  tools?: ToolFilter;
  timeout?: number;
  expose?: Exposure;
};

/** What only Loadout's own gateway goes by. No tool's config holds any of it. */
export interface Serving {
  /** How many callers one process may serve. */
  share?: "user" | "project" | "session";
  oauth?: true;
  /** Milliseconds without a call, after which it is stopped. */
  idleTimeout?: number;
  /** The rest is for the runtime, and is kept as typed: a slip in it must not stop a sync. */
  capabilities?: string[];
  weight?: number;
  healthCheck?: string;
  schema?: string;
  dependencies?: string[];
}

const schema = ours({
  type: oneOf(["stdio", "local", "http", "streamable-http", "streamablehttp", "remote", "sse", "mcp"]),
  command: text,
  args: v.array(text, 'a list, such as ["-y", "server"]'),
  env: textMap,
  cwd: text,
  url: text,
  server_url: text,
  headers: textMap,
  auth: v.pipe(text, v.regex(/^(?:oauth|bearer\s+\S.*)$/i, '"oauth" or "bearer TOKEN"')),
  tools: toolFilter,
  timeout: number("a number of milliseconds"),
  idle_timeout: v.pipe(number("a number of milliseconds"), v.minValue(1, "a number of milliseconds")),
  expose: exposure,
  share: oneOf(["user", "project", "session"]),
  capabilities: list,
  weight: number("a number"),
  health_check: text,
  schema: text,
  dependencies: list,
  description: text,
  tags: list,
  enabled: flag,
  disabled: flag,
  overrides: overridesByTool,
});

/** A README's snippet usually comes wrapped in one of these keys. */
export function serverEntries(file: Fields): { at: string[]; raw: unknown }[] {
  return Object.entries(file).flatMap(([key, raw]) => {
    const isWrapper = /^(?:mcp_?)?servers$/i.test(key) && isFields(raw) && Object.values(raw).every(isFields);
    return isWrapper
      ? Object.entries(raw).map(([name, entry]) => ({ at: [key, name], raw: entry }))
      : [{ at: [key], raw }];
  });
}

export function readServer(raw: unknown, at: KeyPath) {
  const entry = check(schema, raw, at);
  const command = entry.command || undefined;
  const url = entry.url || entry.server_url || undefined;
  if (!command === !url) {
    const fault = command ? "has both command and url" : "needs a command or a url";
    throw new FieldError(at, `${at.at(-1)} ${fault}`);
  }
  const misplaced = (command ? ["headers", "auth"] : ["args", "env", "cwd"]).find(
    (key) => key in entry && nonEmpty(Object(Reflect.get(entry, key))),
  );
  if (misplaced) {
    throw new FieldError([...at, misplaced], `${misplaced} does not go with ${command ? "command" : "url"}`);
  }
  const bearer = /^bearer\s+(.*)/i.exec(entry.auth ?? "")?.[1];

  const server: Server = defined({
    command,
    args: nonEmpty(entry.args),
    env: nonEmpty(entry.env),
    cwd: entry.cwd,
    url,
    type: url && entry.type === "sse" ? "sse" : undefined,
    headers: nonEmpty({ ...entry.headers, ...(bearer && { Authorization: `Bearer ${bearer}` }) }),
    tools: plainFilter(entry.tools),
    timeout: entry.timeout,
    expose: entry.expose === "direct" ? undefined : entry.expose,
  });
  const isOff = entry.enabled === false || entry.disabled === true;
  const serving: Serving = defined({
    share: entry.share,
    idleTimeout: entry.idle_timeout,
    oauth: /^oauth$/i.test(entry.auth ?? "") || undefined,
    capabilities: nonEmpty(entry.capabilities),
    weight: entry.weight,
    healthCheck: entry.health_check?.trim() || undefined,
    schema: entry.schema?.trim() || undefined,
    dependencies: nonEmpty(entry.dependencies),
  });
  const { description = "", tags = [], overrides } = entry;
  return { server, serving, isOff, description, tags, overrides };
}

/** The command line or the address, for people to read. */
export function describeServer(server: Server): string {
  const word = (arg: string) => (/^[^\s"'\\]+$/.test(arg) ? arg : JSON.stringify(arg));
  return server.url ?? [server.command ?? "", ...(server.args ?? [])].map(word).join(" ");
}

/** What starts or reaches the server, without what only filters or times it. */
export const connectionOf = (server: Server): Server => omit(server, ["tools", "timeout", "expose"]);
