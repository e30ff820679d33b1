import { type Hook, isToolEvent, namesIn } from "../../hub/hooks.ts";
import { splitBom } from "../../system/text.ts";
import { jsonIn } from "../../system/values.ts";
import { CLAUDE, CODEX } from "../../targets/guards/tools.ts";
import type { Home } from "./homes.ts";
import type { ToolPlan } from "./settle.ts";

interface Caveat {
  field: string;
  reason: string;
}

/** Why a hook would not work in this tool, if it would not. */
export function obstacleTo({ tool, workspace }: Home, { event, matcher }: Hook): Caveat | undefined {
  const { host, site } = workspace;
  if (!tool.events[event]) return { field: "event", reason: `no ${event} hook is confirmed for the tool; not written` };
  const startsAdapter = tool.adapter !== undefined && tool.form !== "plugin";
  if (startsAdapter && host.platform === "win32" && site.scope === "user")
    return { field: "command", reason: "the adapter is started by a POSIX shell; not written" };
  const missed = missedTools(tool, { event, matcher });
  if (missed?.isAll) return { field: "matcher", reason: `${missed.reason}; not written` };
  return undefined;
}

/** The calls that a hook is for, but would not see in this tool. */
export function missedTools({ only, lacks = [] }: Home["tool"], { event, matcher }: Pick<Hook, "event" | "matcher">) {
  if (!isToolEvent(event)) return undefined;
  const names = matcher === undefined ? undefined : namesIn(matcher);
  if (only) {
    const isAll = !only.some((name) => names?.includes(name) ?? RegExp(matcher ?? "").test(name));
    const reason = "of the tool's calls, only the shell's are documented well enough to guard";
    return names?.every((name) => only.includes(name)) ? undefined : { isAll, reason };
  }
  const lacking = names?.filter((name) => lacks.includes(name)) ?? [];
  const reason = `the tool makes no ${lacking.join(" or ")} call that a hook can see`;
  return lacking.length > 0 ? { isAll: lacking.length === names?.length, reason } : undefined;
}

export const IGNORES_LOOSE_JSON = "Claude Code ignores all of a settings.json that has a comment or a trailing comma";

export const isStrictJson = (text: string) => jsonIn(splitBom(text)[1].trim() || "{}") !== undefined;

/** Says what keeps the tool from acting on guards that are in place. */
export function noteSilences(share: ToolPlan, item: string, usesHooks: boolean): void {
  const { tool, workspace } = share.home;
  if (tool === CODEX && usesHooks)
    share.lose(item, "approval", "Codex skips a new or changed hook, without a word, until you approve it in /hooks");
  if (tool.form !== "nested") return;
  const file = workspace.file(share.home.at(tool.hooks));
  if (tool === CLAUDE && !share.home.once("strict", () => isStrictJson(file.text ?? "")))
    share.lose(item, "settings", IGNORES_LOOSE_JSON);
  const isOff =
    file.get({ key: ["disableAllHooks"] }) === true || file.get({ key: ["hooksConfig", "enabled"] }) === false;
  if (usesHooks && isOff) share.lose(item, "settings", "hooks are switched off in the tool's settings.json");
}
