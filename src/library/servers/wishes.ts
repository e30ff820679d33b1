import { slug } from "../../hub/items.ts";
import { usageError } from "../../system/errors.ts";
import { asText, defined, type Fields, isFields, nonEmpty } from "../../system/values.ts";
import { commandWords, type Pasted, readPasted } from "./pasted.ts";

/** What the user typed, told apart. */
export type Given = { name?: string } & ({ json: string } | { url: string } | { command: string[] });

export interface ServerFlags {
  env?: string[];
  header?: string[];
  transport?: string;
  description?: string;
  expose?: string;
  share?: string;
}

export interface Wish extends Pasted {
  name: string;
}

/** A bare name passes on the variable of that name. The complaint quotes nothing, since it may be a secret. */
function variableIn(text: string): [string, string] {
  const [, name, value] = /^([A-Za-z_][\w.-]*)(?:=(.*))?$/s.exec(text) ?? [];
  if (name === undefined || (value === undefined && !/^[A-Z_][A-Z\d_]*$/.test(name)))
    throw usageError("--env takes NAME=VALUE");
  return [name, value ?? `\${${name}}`];
}

function headerIn(text: string): [string, string] {
  const [, name, value = ""] = /^([\w-]+)\s*[:=]\s*(.*)$/.exec(text.trim()) ?? [];
  if (name === undefined) throw usageError('--header takes "Name: value"');
  return [name, value];
}

const RUNNERS = /^(?:npx|bunx|pnpm|pnpx|yarn|dlx|uvx?|pipx|node|deno|bun|python[\d.]*|docker|podman|run|cmd|\/c)$/;
const FILLER = /^(?:mcp|server|servers|api|www|app|index|main|dist|build|src|latest)$/;

/** The most telling word of a host, a package or a path. */
function nameFor({ url, command, args }: Fields): string {
  const host = typeof url === "string" && URL.canParse(url) ? new URL(url).hostname : undefined;
  const words = [command, args].flat().filter((word) => typeof word === "string");
  const subject =
    words.find((word, at) => !RUNNERS.test(word) && !word.startsWith("-") && words[at - 1] !== "-e") ?? "";
  const parts = host ? host.split(".").slice(0, -1) : subject.replace(/(?<=.)[@:=][^/\\]*$|\.\w+$/g, "").split(/[/\\]/);
  const names = parts.map((part) =>
    part
      .split(/[-_@]/)
      .filter((word) => word && !FILLER.test(word))
      .join("-"),
  );
  const found = names.findLast((name) => /[a-z]{3}|^[a-z]\w$/i.test(name) && (!host || !/^(?:co|com|org)$/.test(name)));
  if (found) return slug(found);
  if (host) return /^(?:localhost|127\.|\[::1)/.test(host) ? "local" : slug(host);
  throw usageError("the server needs a name", "Put one first: `loadout mcp add NAME ...`.");
}

const ADDRESS = /^(?:[a-z]+:\/\/|[\w.-]+:\d+(?:\/|$)|(?:[\w-]+\.)+[a-z]{2,}\/)/i;

/** As a shell would read it: leading `NAME=VALUE` words are variables, and no program. */
function commandEntry(entry: Fields): Fields {
  if (typeof entry.command !== "string") return entry;
  const words: unknown[] = [entry.command, entry.args ?? []].flat();
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(asText(word)));
  if (start < 0) throw usageError("there are variables, but no command after them");
  if (words.length === 1 && ADDRESS.test(entry.command))
    throw usageError("this looks like an address, and one has to start with http:// or https://");
  if (start === 0) return entry;
  const variables = Object.fromEntries(words.slice(0, start).map((word) => variableIn(asText(word))));
  const env = { ...(isFields(entry.env) && entry.env), ...variables };
  return { ...entry, command: words[start], args: nonEmpty(words.slice(start + 1)), env };
}

function entriesOf(given: Given): Pasted[] {
  if ("json" in given) return readPasted(given.json);
  if ("url" in given) return [{ entry: { url: given.url }, left: [] }];
  const [command, ...args] = given.command.length === 1 ? commandWords(given.command[0]!) : given.command;
  return [{ entry: { command, args: nonEmpty(args) }, left: [] }];
}

/** The servers to add, in the hub's keys. */
export function wishesOf(given: Given, flags: ServerFlags): Wish[] {
  const entries = entriesOf(given);
  const chosen =
    entries.length > 1 && given.name !== undefined ? entries.filter(({ name }) => name === given.name) : entries;
  if (chosen.length === 0) {
    const hint = `Name one of ${entries.map(({ name }) => name).join(", ")}, or leave the name out to add them all.`;
    throw usageError("the JSON holds several servers, and none of that name", hint);
  }
  const [env, headers] = [flags.env?.map(variableIn), flags.header?.map(headerIn)];
  const merged = (own: unknown, more?: [string, string][]) =>
    more ? { ...(isFields(own) && own), ...Object.fromEntries(more) } : own;
  const { description, expose, share } = flags;
  return chosen.map(({ name, entry: typed, left }) => {
    const entry = commandEntry(typed);
    if (flags.transport && (flags.transport === "stdio") === (entry.command === undefined))
      throw usageError(`--transport ${flags.transport} does not go with a ${entry.command ? "command" : "URL"}`);
    const type = flags.transport ?? entry.type ?? (/\/sse\/?(?:\?|$)/.test(asText(entry.url)) ? "sse" : undefined);
    const whole = { ...entry, type, env: merged(entry.env, env), headers: merged(entry.headers, headers) };
    const stated = defined({ ...whole, ...defined({ description, expose, share }) });
    return { name: given.name ?? name ?? nameFor(entry), entry: stated, left };
  });
}
