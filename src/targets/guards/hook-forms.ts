import { type Hook, type HookEvent, isToolEvent, namesIn } from "../../hub/hooks.ts";
import { slug } from "../../hub/items.ts";
import { type Slot, WHOLE } from "../../system/edit/parts.ts";
import { exactHash } from "../../system/hash.ts";
import { defined, type Fields, isFields, jsonIn, omit, unique } from "../../system/values.ts";
import { ADAPTER_FILE, CODEX, type Guarded } from "./tools.ts";

/** A file, or an entry of one. The path starts at the tool's folder. */
export interface Piece {
  path: string;
  slot: Slot;
  value: unknown;
}

/** A hook's name, or none for the hook that tests the hub's permissions. */
type Name = string | undefined;

export const GENERATED = "Written by `loadout sync`. Edit the hub, not this file.";

/** Gemini CLI and Qwen Code put a value in place of `$NAME` anywhere in a command, so no name follows a `$` here. */
const quote = (text: string) => `'${text.replaceAll("'", "'\\''").replaceAll("$", () => "$''")}'`;
const QUOTED = String.raw`'((?:\$''|'\\''|[^'])*)'`;
const ARGUMENTS = new RegExp(String.raw` hook (\w+) ${QUOTED} ${QUOTED}(?: \|\| exit 2)?$`);
const unquote = (text: string) => text.replace(/\$''|'\\''/g, (part) => part[0]!);

export const labelOf = (name: Name) => (name === undefined ? "Loadout permissions" : `Loadout hook ${name}`);

function fileOf({ hooks, form }: Guarded, name: Name): string {
  const stem = name === undefined ? ".permissions" : `-${slug(name).slice(0, 60)}`;
  const suffix = name === undefined || stem === `-${name}` ? "" : `.${exactHash(name).slice(0, 6)}`;
  return `${hooks}/loadout${stem}${suffix}.${form === "file" ? "json" : "js"}`;
}

/** `adapter` is absolute for the user's hooks, and relative in a project. */
function commandLine(tool: Guarded, adapter: string, name: Name, { event, matcher = "", command }: Hook): string {
  const args = name === undefined ? "permissions" : `hook ${event} ${quote(matcher)} ${quote(command)}`;
  // Codex starts a hook wherever the session began, and does not say where the project is.
  const climb = `until [ -f ${adapter} ] || [ "$PWD" = / ]; do cd ..; done; exec node ${adapter} "$@"`;
  const start = !adapter.startsWith(".")
    ? `node ${quote(adapter)}`
    : tool === CODEX
      ? `sh -c '${climb}' sh`
      : `node ${adapter}`;
  // With Node or the adapter missing, a guard refuses. Copilot CLI does so by itself.
  return `${start} ${args}${event === "PreToolUse" && tool.form !== "file" ? " || exit 2" : ""}`;
}

/** It only saves starting the adapter, which tests the hub's matcher itself. */
function ownMatcher({ matchers = {}, only }: Guarded, { event, matcher = "" }: Hook): string | undefined {
  const names = isToolEvent(event) ? (only ?? namesIn(matcher)) : undefined;
  if (!names?.every((name) => Object.hasOwn(matchers, name))) return undefined;
  return unique(names.flatMap((name) => matchers[name]!.split("|"))).join("|");
}

function pluginText(tool: Guarded, name: Name, hook: Hook): string {
  const job = name === undefined ? '"permissions"' : JSON.stringify(hook, null, 2);
  const exported = tool.id === "pi" ? "default" : "const Loadout =";
  return `// ${GENERATED}\nimport { plugin } from "../${ADAPTER_FILE}";\n\nexport ${exported} plugin(${job});\n`;
}

/** `own` holds more keys for the handler, in the tool's own words. */
export function renderHook(tool: Guarded, adapter: string, name: Name, hook: Hook, own: Fields = {}): Piece {
  if (tool.form === "plugin") return { path: fileOf(tool, name), slot: WHOLE, value: pluginText(tool, name, hook) };
  const event = tool.events[hook.event]!;
  const isAdapted = tool.adapter !== undefined;
  const command = isAdapted ? commandLine(tool, adapter, name, hook) : hook.command;
  const matcher = isAdapted ? ownMatcher(tool, hook) : hook.matcher;
  const timeout = hook.timeout && tool.timeout?.(hook.timeout);
  if (tool.form === "file") {
    const handler = { type: "command", matcher, bash: command, timeoutSec: timeout, ...own };
    const value = `${JSON.stringify({ version: 1, hooks: { [event]: [handler] } }, null, 2)}\n`;
    return { path: fileOf(tool, name), slot: WHOLE, value };
  }
  const key = ["hooks", event];
  // Cursor has no key for a name, so its entry is known by its command.
  if (tool.form === "flat")
    return {
      path: tool.hooks,
      slot: { key, entry: { command } },
      value: defined({ ...own, command, matcher, timeout }),
    };
  const handler = defined({ type: "command", command, timeout, ...own, [tool.label!]: labelOf(name) });
  const slot = { key, entry: { [`hooks.0.${tool.label}`]: labelOf(name) } };
  return { path: tool.hooks, slot, value: defined({ matcher, hooks: [handler] }) };
}

function handlersIn(tool: Guarded, value: unknown): unknown {
  if (tool.form === "flat") return [value];
  const { hooks } = (tool.form === "file" ? (jsonIn(String(value)) ?? {}) : (value ?? {})) as Fields;
  return tool.form === "file" && isFields(hooks) ? Object.values(hooks).flat() : hooks;
}

export const eventAt = ({ events }: Guarded, { key }: Slot) =>
  (Object.keys(events) as HookEvent[]).find((event) => events[event] === key?.[1]);

/** What a piece says, in the keys of a hub's hook, but unchecked. None unless it is one command in a known form. */
export function readPiece(tool: Guarded, slot: Slot, value: unknown): Fields | undefined {
  if (tool.form === "plugin") {
    const job = jsonIn(/ plugin\((.*)\);\s*$/s.exec(String(value))?.[1] ?? "");
    return isFields(job) ? job : undefined;
  }
  const handlers = handlersIn(tool, value);
  const [handler, other] = Array.isArray(handlers) ? handlers : [];
  if (!isFields(handler) || other !== undefined || (handler.type ?? "command") !== "command") return undefined;
  const [commandKey, timeoutKey] = tool.form === "file" ? ["bash", "timeoutSec"] : ["command", "timeout"];
  const { [commandKey]: line, [timeoutKey]: time } = handler;
  if (typeof line !== "string") return undefined;
  const isInMilliseconds = typeof time === "number" && tool.timeout?.(time) === time && time > 1;
  const timeout = typeof time === "number" && !isInMilliseconds ? time * 1000 : time;
  const own = omit(handler, ["type", "matcher", "bash", "powershell", commandKey, timeoutKey, tool.label ?? ""]);
  const overrides = Object.keys(own).length > 0 ? { [tool.id]: own } : undefined;
  if (tool.adapter === undefined) {
    const { matcher } = value as Fields;
    const stated = matcher === "" || matcher === "*" ? undefined : matcher;
    return defined({ event: eventAt(tool, slot), matcher: stated, command: line.trim(), timeout, overrides });
  }
  const [, event, matcher = "", command = ""] = ARGUMENTS.exec(line) ?? [];
  const stated = { event, matcher: unquote(matcher) || undefined, command: unquote(command), timeout, overrides };
  return event === undefined ? undefined : defined(stated);
}
