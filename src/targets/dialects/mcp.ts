import * as v from "valibot";
import { plainFilter } from "../../hub/exposure.ts";
import {
  fieldName,
  mapStrings,
  parseReferences,
  variablesIn,
  withHome,
  withoutEditorPaths,
} from "../../hub/references.ts";
import { check, list, text, textMap, theirs } from "../../hub/schema.ts";
import { connectionOf, type Server } from "../../hub/servers.ts";
import { LoadoutError } from "../../system/errors.ts";
import { defined, type Fields, nonEmpty, omit } from "../../system/values.ts";
import type { Dialect, Draft, FieldLoss, Launcher, RenderContext } from "./dialect.ts";
import { foreignVariable, fromTool, type ReferenceForm, toTool } from "./mcp-references.ts";

/** A tool's shape for a server, as data. */
export interface ServerForm {
  references: ReferenceForm;
  /** The value of `type` for each transport, where the tool wants one. */
  types?: { stdio?: string; http?: string; sse?: string };
  /** A `url` with no type means SSE. */
  defaultsToSse?: true;
  /** The key for a Streamable HTTP address, where `url` means SSE. */
  httpKey?: string;
  envKey?: string;
  headersKey?: string;
  /** `command` holds the arguments too. */
  commandIsList?: true;
  hasCwd?: true;
  lacksSse?: true;
  lacksRemote?: true;
  /** The tool refuses an entry with an `Authorization` header. */
  lacksAuthorization?: true;
  allowKey?: string;
  denyKey?: string;
  /** What `allowKey` holds when every tool is allowed. */
  allowAll?: string[];
  /** The variables that the tool withholds from a server unless its `env` names them. */
  withholdsEnv?: "secrets" | "all";
  /** For a tool that takes the names of variables under keys of their own, instead of references. */
  byName?: {
    lift(server: Server): { rest: Server; keys: Fields };
    lower(entry: Fields): { rest: Fields; env?: Record<string, string>; headers?: Record<string, string> };
  };
  reservedNames?: string[];
  keyFor?(name: string): string;
  skips?: Dialect["skips"];
}

const refused = (field: string, reason: string): Draft => ({ losses: [{ field, reason: `${reason}; not written` }] });

/** The server in the tool's own reference syntax, and the fields that have none. */
function translate(form: ServerForm, server: Server): { native: Server; keys: Fields; unsaid: FieldLoss[] } {
  const { rest, keys } = form.byName?.lift(server) ?? { rest: server, keys: {} };
  const unsaid: FieldLoss[] = [];
  const native = mapStrings(rest, (value, path) => {
    const spelled = toTool(value, form.references);
    const isStored = parseReferences(value).some(({ kind }) => kind === "secret" || kind === "file");
    const reason = isStored
      ? "a stored secret cannot go into the tool's config"
      : "the tool has no way to write this value";
    if (spelled === undefined) unsaid.push({ field: fieldName(path), reason });
    return spelled ?? "";
  });
  if (server.cwd !== undefined && !form.hasCwd) unsaid.push({ field: "cwd", reason: "the tool has no such setting" });
  return { native, keys, unsaid };
}

/** Where Loadout keeps its hub and its state. The launcher knows both, and plain `loadout` does not. */
const LOADOUT_VARIABLES = ["LOADOUT_HOME", "LOADOUT_STATE", "XDG_STATE_HOME"];

/** An entry that starts Loadout, which is given the variables that it has to fill in. */
function throughLauncher(form: ServerForm, { env, ...program }: Launcher, variables: string[], isShared: boolean) {
  const names = [...variables, ...(isShared && form.withholdsEnv === "all" ? LOADOUT_VARIABLES : [])];
  const passed = form.withholdsEnv ? names.map((name) => [name, `\${${name}}`]) : [];
  const { native, keys } = translate(form, { env: Object.fromEntries(passed) });
  return { native: { ...program, env: { ...native.env, ...env } }, keys };
}

function entryFor(form: ServerForm, server: Server): Fields {
  const { command, args, url, type = "http" } = server;
  if (command === undefined) {
    const urlKey = (type === "http" && form.httpKey) || "url";
    return { type: form.types?.[type], [urlKey]: url, [form.headersKey ?? "headers"]: nonEmpty(server.headers) };
  }
  const program = form.commandIsList ? { command: [command, ...(args ?? [])] } : { command, args };
  return { type: form.types?.stdio, ...program, [form.envKey ?? "env"]: nonEmpty(server.env), cwd: server.cwd };
}

function filtersFor(form: ServerForm, { tools = {}, timeout }: Server, losses: FieldLoss[]): Fields {
  const keys: Fields = form.allowKey && form.allowAll ? { [form.allowKey]: form.allowAll } : {};
  for (const [side, key] of [
    ["allow", form.allowKey],
    ["deny", form.denyKey],
  ] as const) {
    const names = tools[side];
    if (!names) continue;
    if (key && !names.some((name) => name.includes("*"))) keys[key] = names;
    else
      losses.push({
        field: `tools.${side}`,
        reason: `the tool cannot filter a server's tools${key ? " by pattern" : ""}`,
      });
  }
  if (timeout !== undefined)
    losses.push({ field: "timeout", reason: "tools differ in what it means; set it under overrides" });
  return keys;
}

/** What keeps the tool from reaching a remote server by itself. */
function unreachable(form: ServerForm, { url, type, headers = {} }: Server): FieldLoss[] {
  if (url !== undefined && form.lacksRemote)
    return [{ field: "url", reason: "the tool's file takes local servers only" }];
  if (type === "sse" && form.lacksSse) return [{ field: "type", reason: "the tool does not speak SSE" }];
  const reason = "the tool takes this header only from a variable, as in Bearer ${NAME}";
  const isRefused = form.lacksAuthorization && Object.keys(headers).some((key) => /^authorization$/i.test(key));
  return isRefused ? [{ field: "headers.Authorization", reason }] : [];
}

/** Keys of a tool's own that some tools refuse beside a command. */
const REMOTE_ONLY = /auth|header|scope|bearer|audience|account|ur[il]$/i;

function render(form: ServerForm, item: Server, context: RenderContext): Draft {
  const { name, own, launcher, home, tokens = [], serves } = context;
  if (form.reservedNames?.includes(name)) return refused("name", "the tool reserves this name");
  const losses: FieldLoss[] = [];
  let foreign: Draft | undefined;
  const server = mapStrings(connectionOf(item), (value, path) => {
    const nearest = foreignVariable(value, form.references) ? withoutEditorPaths(value) : value;
    const variable = foreignVariable(nearest, form.references);
    if (variable) foreign = refused(fieldName(path), `only another tool can fill in ${variable}`);
    return withHome(nearest, home ?? "${HOME}");
  });
  if (foreign) return foreign;

  let { native, keys, unsaid } = translate(form, server);
  const literals = tokens.map((field) => ({ field, reason: "a literal token is copied to no other file" }));
  unsaid = [...unreachable(form, native), ...unsaid, ...literals];
  const launched = unsaid.length > 0 || serves !== undefined;
  if (launched) {
    const { field, reason } = unsaid[0] ?? { field: "expose", reason: "the tool cannot start Loadout from its system" };
    if (!launcher) return refused(field, reason);
    ({ native, keys } = throughLauncher(form, launcher, variablesIn(serves ?? server), home === undefined));
    // In a project's file this is a loss: the entry no longer works without Loadout, nor for a teammate as it is.
    for (const loss of home === undefined ? unsaid : [])
      losses.push({ ...loss, reason: `${loss.reason}; it starts through \`loadout mcp exec\`` });
  }
  if (form.keyFor && form.keyFor(name) !== name)
    losses.push({ field: "name", reason: "the tool refuses this name, so its odd characters became _" });
  const moot = launched && item.url !== undefined ? Object.keys(own).filter((key) => REMOTE_ONLY.test(key)) : [];
  for (const field of moot) losses.push({ field, reason: "Loadout connects to the server, so this has no effect" });
  const fields = defined({ ...entryFor(form, native), ...keys, ...filtersFor(form, item, losses), ...omit(own, moot) });
  return { native: { fields, body: "" }, losses, launched };
}

const TRANSPORT = /^(?:stdio|local|remote|sse|http|streamable[-_]?http)$/i;
const words = v.array(text, "a list of text");

function parse(form: ServerForm, native: Fields): { fields: Server; own: Fields } {
  const { rest, ...named } = form.byName?.lower(native) ?? { rest: native };
  const { envKey = "env", headersKey = "headers", allowKey, denyKey } = form;
  const shape = theirs({
    type: text,
    command: v.union([text, words], "text"),
    args: words,
    cwd: text,
    url: text,
    httpUrl: text,
  });
  const { type, command, args = [], cwd, url, httpUrl, ...others } = check(shape, rest);
  const at = <T>(schema: v.GenericSchema<unknown, T>, key?: string) =>
    key === undefined || Reflect.get(others, key) === undefined
      ? undefined
      : check(schema, Reflect.get(others, key), [key]);
  const [program, ...leading] = [command ?? []].flat();
  const address = httpUrl ?? url;
  if (!program && !address) throw new LoadoutError("invalid", "the server has neither a command nor a url");
  if (type && !TRANSPORT.test(type)) {
    throw new LoadoutError("invalid", "the server's type is not stdio, http or sse, so no other tool could reach it");
  }

  const isBareSse = form.httpKey !== undefined || (form.defaultsToSse && !type);
  const isSse = httpUrl === undefined && (isBareSse || type?.toLowerCase() === "sse");
  const spelled: Server = program
    ? { command: program, args: nonEmpty([...leading, ...args]), env: at(textMap, envKey), cwd: form.hasCwd && cwd }
    : { url: address, type: isSse ? "sse" : undefined, headers: at(textMap, headersKey) };
  const server = mapStrings(spelled, (value) => fromTool(value, form.references));
  const fields: Server = defined({
    ...server,
    env: program ? nonEmpty({ ...named.env, ...server.env }) : undefined,
    headers: program ? undefined : nonEmpty({ ...server.headers, ...named.headers }),
    tools: plainFilter({ allow: at(list, allowKey), deny: at(list, denyKey) }),
  });
  const own: Fields = omit(others, [program ? envKey : headersKey, allowKey ?? "", denyKey ?? ""]);
  if (cwd !== undefined && fields.cwd === undefined) own.cwd = cwd;
  // On is the default, and so is an empty list or map.
  const saysNothing = ([key, value]: [string, unknown]) =>
    (key === "enabled" && value === true) ||
    (key === "disabled" && value === false) ||
    (typeof value === "object" && !nonEmpty(value ?? {}));
  return { fields, own: Object.fromEntries(Object.entries(own).filter((entry) => !saysNothing(entry))) };
}

export function serverDialect(form: ServerForm): Dialect {
  return {
    keyFor: (name) => form.keyFor?.(name) ?? name,
    skips: form.skips,
    withholdsEnv: form.withholdsEnv !== undefined,
    render: ({ fields }, context) => render(form, fields, context),
    parse: ({ fields }) => ({ ...parse(form, fields), body: "" }),
  };
}

export const OFF_KEYS = ["enabled", "disabled"];
export const isSwitchedOff = (own: Fields) => own.enabled === false || own.disabled === true;
