import { whole } from "./permissions.ts";
import type { BashRules } from "./types.ts";

type Entry = [pattern: string, action: unknown];

/** OpenCode's allows also cover a redirection, and its asks miss a command with odd spaces. */
const STILL_ASKED = ["*>*", "*  *", "*\t*"];

const asMap = (value: unknown): Record<string, unknown> =>
  typeof value === "string" ? { "*": value } : { ...(value as object | undefined) };

const isDeny = ([, action]: Entry) => action === "deny";

function standsForBash([key]: Entry): boolean {
  return /[*?]/.test(key) && whole(key.replace(/[^\w*?]/g, "\\$&").replace(/[*?]/g, ".*")).test("bash");
}

/** Adds entries at an index, but none for a pattern that is there already. */
function inserted(rules: Entry[], at: number, added: Entry[]): Entry[] {
  const fresh = added.filter(([pattern]) => !rules.some(([own]) => own === pattern));
  return [...rules.slice(0, at), ...fresh, ...rules.slice(at)];
}

function withAllows(rules: Entry[], at: number, allow: string[]): Entry[] {
  const allows = allow.map((pattern): Entry => [pattern, "allow"]);
  return inserted(rules, at, [...allows, ...STILL_ASKED.map((pattern): Entry => [pattern, "ask"])]);
}

function withAsks(rules: Entry[], ask: string[]): Entry[] {
  const firstDeny = rules.some(isDeny) ? rules.findIndex(isDeny) : rules.length;
  const before = rules.slice(0, firstDeny).filter(([pattern]) => !ask.includes(pattern));
  const asks = ask.map((pattern): Entry => [pattern, "ask"]);
  return inserted([...before, ...rules.slice(firstDeny)], before.length, asks);
}

/**
 * In OpenCode's map the last match wins. Allows go right after a catch-all that asks, and asks before the first deny,
 * so that no rule of the user's is weakened.
 */
export function addRules(config: { permission?: unknown }, { allow, ask }: BashRules): void {
  if (allow.length + ask.length === 0) return;
  const permission = asMap(config.permission);
  const general = Object.entries(permission).filter(standsForBash);
  const own = Object.entries(asMap(permission.bash));
  const catchAll = own[0]?.[0] === "*" ? own[0] : undefined;
  // An entry for the shell would override a deny of every tool, unless the user's own catch-all does so already.
  if (!catchAll && general.some(([, action]) => typeof action !== "string" || action === "deny")) return;
  const asksByDefault = (catchAll ?? general.at(-1))?.[1] === "ask";
  const rules = asksByDefault && allow.length > 0 ? withAllows(own, catchAll ? 1 : 0, allow) : own;
  config.permission = { ...permission, bash: Object.fromEntries(withAsks(rules, ask)) };
}
