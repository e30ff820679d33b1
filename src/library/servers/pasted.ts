import { mapStrings } from "../../hub/references.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import { shellWords } from "../../system/shell-words.ts";
import { splitBom } from "../../system/text.ts";
import { defined, type Fields, isFields, nonEmpty, valueAt } from "../../system/values.ts";

/** A server in the hub's keys, not yet checked. `left` are the keys that the hub has no place for. */
export interface Pasted {
  name?: string;
  entry: Fields;
  left: string[];
}

const WRAPPER = /^(?:mcp|(?:mcp|context)?[_.]?servers|amp\.mcpServers)$/i;

/** The hub's key, and what READMEs written for one tool or another say for it. */
const KEYS: Record<string, string[]> = {
  type: ["transport", "transporttype"],
  command: ["cmd"],
  args: [],
  env: ["environment", "envs"],
  cwd: [],
  url: ["serverurl", "server_url", "httpurl", "uri"],
  headers: ["http_headers"],
  allow: ["includetools", "enabled_tools", "enabledtools"],
  deny: ["excludetools", "disabled_tools", "disabledtools"],
  tools: [],
  description: [],
  enabled: [],
  disabled: [],
  expose: [],
  share: [],
};

const hubKeyFor = (key: string) =>
  Object.entries(KEYS).find(([own, others]) => [own, ...others].includes(key.toLowerCase()))?.[0];

const isEntry = (value: Fields) =>
  Object.entries(value).some(([key, held]) => ["command", "url"].includes(hubKeyFor(key) ?? "") && !isFields(held));

/** A command with its arguments in one string, unless that is a path with a space in it. */
export function commandWords(line: string): string[] {
  const hasArguments = !line.includes("\\") && /\s(?:--?\w|[~.]*\/)/.test(line);
  return /^(?:[~.]*[/\\]|\w:)/.test(line) && !hasArguments ? [line] : shellWords(line).words;
}

function inHubKeys(name: string | undefined, raw: Fields): Pasted {
  // Other tools keep settings of their own under `auth`.
  const auth = typeof raw.auth === "string" && /^(?:oauth$|bearer\s)/i.test(raw.auth) ? raw.auth : undefined;
  const keys = Object.keys(raw).filter((key) => raw[key] !== null && key !== "name" && !(auth && key === "auth"));
  const said = Object.fromEntries(keys.flatMap((key) => (hubKeyFor(key) ? [[hubKeyFor(key), raw[key]]] : [])));
  const {
    command,
    args,
    tools,
    allow = Array.isArray(tools) ? tools : undefined,
    deny,
    type,
    ...rest
  } = said as Fields;
  const [program, ...leading] = typeof command === "string" ? commandWords(command) : [command ?? []].flat();
  const entry = defined({
    type: typeof type === "string" ? type.replace(/^streamable.?http$/i, "http") : type,
    command: program,
    args: leading.length > 0 ? [...leading, ...[args ?? []].flat()] : args,
    ...rest,
    auth,
    tools: isFields(tools) ? tools : nonEmpty(defined({ allow, deny })),
  });
  const left = keys.filter((key) => !hubKeyFor(key) && (typeof raw[key] !== "object" || nonEmpty(raw[key] as object)));
  const named = name ?? (typeof raw.name === "string" ? raw.name : undefined);
  return { name: named, entry: mapStrings(entry, (text) => text.replace(/\$?\{env:(\w+)\}/g, "${$1}")), left };
}

function serversIn(value: Fields, name?: string): Pasted[] {
  if (isEntry(value)) return [inHubKeys(name, value)];
  const wrappers = Object.keys(value).filter(
    (key) => WRAPPER.test(key) && isFields(value[key]) && !isEntry(value[key]),
  );
  if (wrappers.length > 0) return wrappers.flatMap((key) => serversIn(valueAt(value, [key]) as Fields));
  return Object.entries(value).flatMap(([key, entry]) => (isFields(entry) ? inHubKeys(key, entry) : []));
}

/** The servers in JSON from a README: whole or a fragment of it, in a code fence or not, with comments or without. */
export function readPasted(pasted: string): Pasted[] {
  const text = splitBom(pasted)[1].replace(/^[ \t]*```.*/gm, "");
  const isWhole = /^(?:\s|\/\/.*\n|\/\*(?:(?!\*\/)[^])*\*\/)*[{[]/.test(text);
  const servers = serversIn(parseConfig("json", isWhole ? text.trimEnd().replace(/,$/, "") : `{${text}\n}`));
  if (servers.length > 0) return servers;
  throw new LoadoutError("invalid", "this JSON holds no server", { hint: "A server has a command or a url." });
}
