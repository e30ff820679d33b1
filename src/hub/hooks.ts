import * as v from "valibot";
import { defined } from "../system/values.ts";
import {
  check,
  didYouMean,
  FieldError,
  flag,
  type KeyPath,
  list,
  number,
  ours,
  overridesByTool,
  text,
} from "./schema.ts";

export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "Stop",
  "SubagentStop",
  "PreCompact",
  "SessionEnd",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** A hook in the hub's vocabulary, which is Claude Code's except that `timeout` is in milliseconds. */
export type Hook = { event: HookEvent; matcher?: string; command: string; timeout?: number };

const schema = ours({
  event: text,
  matcher: text,
  command: text,
  timeout: v.pipe(number("a number of milliseconds"), v.minValue(1, "a number of milliseconds")),
  description: text,
  tags: list,
  enabled: flag,
  overrides: overridesByTool,
});

const squashed = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");

export function readHook(raw: unknown, at: KeyPath) {
  const entry = check(schema, raw, at);
  if (!entry.event || !entry.command?.trim()) throw new FieldError(at, `${at.at(-1)} needs an event and a command`);
  const typed = squashed(entry.event);
  const event = HOOK_EVENTS.find((known) => squashed(known) === typed);
  if (!event)
    throw new FieldError([...at, "event"], `unknown event "${entry.event}"`, didYouMean(entry.event, HOOK_EVENTS));
  const matcher = entry.matcher && entry.matcher !== "*" ? entry.matcher : undefined;
  const hook: Hook = defined({ event, matcher, command: entry.command.trim(), timeout: entry.timeout });
  return {
    hook,
    isOff: entry.enabled === false,
    description: entry.description ?? "",
    tags: entry.tags ?? [],
    overrides: entry.overrides,
  };
}
