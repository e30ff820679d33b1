import type { Hook } from "../../hub/hooks.ts";
import { type Slot, slotId } from "../../system/edit/parts.ts";
import { valueHash } from "../../system/hash.ts";
import { type Fields, isFields } from "../../system/values.ts";
import type { Claim } from "../ledger.ts";
import { compareValue, writeOf } from "../plan/compare-value.ts";
import type { Finding } from "../plan/finding.ts";
import type { Home } from "./homes.ts";

/** One handler in a tool's list of hooks. */
export interface Listed {
  path: string;
  handler: Fields;
  matcher: string;
  /** Its entry, as if it had no other handlers. */
  value: Fields;
  /** None for a handler after the first of its entry, which cannot be owned. */
  slot?: Slot;
  claims: Claim[];
  /** The name that Loadout wrote into it. */
  label?: string;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : "");
const handlersOf = (entry: unknown): unknown[] => (isFields(entry) && Array.isArray(entry.hooks) ? entry.hooks : []);

/** An entry as Loadout compares it: the handlers that others added after the first do not count. */
export const ownPart = (entry: unknown) =>
  handlersOf(entry).length > 1 ? { ...(entry as Fields), hooks: handlersOf(entry).slice(0, 1) } : entry;

/** For an entry without a name. */
function slotByCommand({ tool }: Home, key: Slot["key"], entry: Fields): Slot {
  const handler = handlersOf(entry)[0] as Fields;
  const texts = ["command", tool.label!].map((field) => [`hooks.0.${field}`, textOf(handler[field])]);
  return { key, entry: { matcher: textOf(entry.matcher), ...Object.fromEntries(texts) } };
}

/** An entry of several handlers that came from another manager is owned as one, and goes as one. */
function isOwnedWhole(home: Home, path: string, key: string[], entry: Fields): boolean {
  if (!isFields(handlersOf(entry)[0])) return false;
  const claims = home.workspace.ledger.at(path, slotId(slotByCommand(home, key, entry)));
  return claims.some(({ hash }) => hash === valueHash(entry));
}

/** The handlers of one event. */
export const listedAt = (home: Home, event: Hook["event"]) => home.once(event, () => readList(home, event));

function readList(home: Home, event: Hook["event"]): Listed[] {
  const { workspace, tool } = home;
  if (tool.form !== "nested" && tool.form !== "flat") return [];
  const [path, key] = [home.at(tool.hooks), ["hooks", tool.events[event] ?? event]];
  const list = workspace.file(path).get({ key });
  return (Array.isArray(list) ? list : []).filter(isFields).flatMap((entry) => {
    const matcher = textOf(entry.matcher).replace(/^\*$/, "");
    if (tool.form === "flat") return { path, handler: entry, matcher, value: entry, claims: [] };
    if (handlersOf(entry).length > 1 && isOwnedWhole(home, path, key, entry)) return [];
    return handlersOf(entry).flatMap((handler, index): Listed[] => {
      if (!isFields(handler)) return [];
      const label = /^Loadout (?:hook .*|permissions)$/s.exec(textOf(handler[tool.label!]))?.[0];
      const value = { ...entry, hooks: [handler] };
      const named = label ? { key, entry: { [`hooks.0.${tool.label}`]: label } } : slotByCommand(home, key, value);
      const slot = index === 0 ? named : undefined;
      return [
        { path, handler, matcher, value, slot, label, claims: slot ? workspace.ledger.at(path, slotId(slot)) : [] },
      ];
    });
  });
}

/** The user's own entry for the same command, beside which the hub's would run it a second time. */
export function twinOf(listed: Listed[], id: string, hook: Hook, matchers: unknown[]): Listed | undefined {
  return listed.find(
    ({ handler, matcher, label, claims }) =>
      !label &&
      textOf(handler.command).trim() === hook.command &&
      matchers.some((one) => textOf(one) === matcher) &&
      claims.every(({ item }) => item === id),
  );
}

/** As `compareValue`, but handlers that others added to the entry stay, with their matcher. */
export function comparePiece(home: Home, path: string, slot: Slot, value: unknown): Finding[] {
  const { workspace } = home;
  const finding = compareValue(workspace, path, slot, value);
  const found = slot.entry && workspace.file(path).get(slot);
  const others = handlersOf(found).slice(1);
  const isWhole = finding.claims.some(({ hash }) => hash === finding.actual);
  if (!isFields(found) || others.length === 0 || isWhole) return [finding];
  const actual = valueHash(ownPart(found));
  if (finding.wanted.includes(actual)) return [{ ...finding, actual, write: undefined }];
  const staysInside = isFields(value) && value.matcher === found.matcher;
  const hooks = staysInside ? [...handlersOf(value), ...others] : others;
  const shared = { ...finding, actual, write: writeOf(workspace, path, slot, { ...found, hooks }) };
  if (staysInside || !isFields(value)) return [shared];
  const write = writeOf(workspace, path, slotByCommand(home, slot.key, value), value);
  return [shared, { path, slot: finding.slot, claims: [], wanted: [], write }];
}

/** What an adopted hook, which is known by its matcher and command, may have become by an edit of one of them. */
export function lookalikesOf(listed: Listed[], slot: Slot): Listed[] {
  const free = listed.filter(({ label, claims }) => !label && claims.length === 0);
  const sameCommand = free.filter(({ handler }) => handler.command === slot.entry?.["hooks.0.command"]);
  const sameMatcher = free.filter(({ value }) => textOf(value.matcher) === slot.entry?.matcher);
  return sameCommand.length > 0 ? sameCommand : sameMatcher;
}
