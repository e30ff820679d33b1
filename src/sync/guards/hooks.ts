import type { Hook } from "../../hub/hooks.ts";
import type { Defined } from "../../hub/items.ts";
import { isMeantFor } from "../../hub/switches.ts";
import { holdsToken, maskPlainTokens } from "../../hub/tokens.ts";
import { parseSlot } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { shellWord } from "../../system/shell-words.ts";
import { type Fields, sameValue } from "../../system/values.ts";
import { labelOf, type Piece, readPiece, renderHook } from "../../targets/guards/hook-forms.ts";
import { CLAUDE, COPILOT, CURSOR } from "../../targets/guards/tools.ts";
import { asDelivered } from "../expose/delivered.ts";
import type { Claim } from "../ledger.ts";
import { missedTools, noteSilences, obstacleTo } from "./caveats.ts";
import { type Listed, listedAt, lookalikesOf, twinOf } from "./entries.ts";
import type { Home } from "./homes.ts";
import { isAt, type ToolPlan } from "./settle.ts";

export interface HookRequest {
  item: Defined;
  wanted: string[];
}

const VS_CODE = "github-copilot";
/** In a handler of Claude Code's, Copilot CLI runs these in place of `command`. Claude Code ignores them. */
export const MUTED = { bash: "exit 0", powershell: "exit 0" };

const hookOf = (item: Defined) => item.fields as Hook;

/** Copilot CLI gives other calls its own arguments, and exit code 2 blocks no other event. */
const suitsCopilot = ({ event, matcher }: Hook) => event === "PreToolUse" && matcher === "Bash";

export function pieceFor(home: Home, item: Defined, more?: Fields): Piece {
  const { tool, adapter } = home;
  // The adapter knows a tool by its own name behind the gateway too.
  const hook = hookOf(tool.adapter === undefined ? asDelivered(home.workspace, item, [tool.id]) : item);
  const piece = renderHook(tool, adapter, item.name, hook, { ...item.overrides[tool.id], ...more });
  return { ...piece, path: home.at(piece.path) };
}

/** An adopted hook has no name in the tool's file, so one that is gone may only have been edited. */
function isEditedOriginal(share: ToolPlan, { id }: Defined, listed: Listed[], claims: Claim[]): boolean {
  const { plan } = share;
  const gone = claims.find(({ original, path, slot }) => original && !plan.workspace.file(path).get(parseSlot(slot)));
  if (!gone || plan.forces(id, gone.path) || lookalikesOf(listed, parseSlot(gone.slot)).length === 0) return false;
  const hint = `\`loadout adopt ${shellWord(id)}\` keeps it; \`loadout sync --force ${shellWord(id)}\` adds the hub's beside it.`;
  const reason = "seems to have been edited since it was adopted";
  plan.conflicts.push({ path: gone.path, item: id, targets: [share.id], reason, hint });
  return true;
}

/** Returns the handler's extra keys once the hook is in place, and nothing if it will not be. */
function write(share: ToolPlan, item: Defined, more: Fields): Fields | undefined {
  const { home } = share;
  const hook = hookOf(item);
  const claims = home.claimsOf(item.id);
  let piece = pieceFor(home, item, more);
  const listed = listedAt(home, hook.event);
  const name = labelOf(item.name);
  const isNamed = listed.some(({ label }) => label === name);
  const twin = isNamed ? undefined : twinOf(listed, item.id, hook, [hook.matcher, (piece.value as Fields).matcher]);
  const says = (value: unknown) => readPiece(home.tool, piece.slot, value);
  const isEqual = twin && sameValue(says(twin.value), says(piece.value));

  if (twin?.claims.length === 0) {
    if (!isEqual) share.lose(item.id, "hook", "an entry of your own runs this command already, and stays as it is");
    return share.settle({ item: item.id, stale: claims }) ? twin.handler : undefined;
  }
  if (twin && isEqual) piece = { ...piece, slot: twin.slot!, value: twin.value };
  else if (!twin && !isNamed && isEditedOriginal(share, item, listed, claims)) return undefined;
  const stale = claims.filter((claim) => !isAt(piece, claim));
  const command = maskPlainTokens({ command: hook.command }).command;
  if (!share.ensureAdapter() || !share.settle({ item: item.id, piece, stale, command })) return undefined;
  return twin && isEqual ? twin.handler : more;
}

/** Writes a hook to one tool or, if it is not `wanted` there or cannot work, removes it. */
function planFor(share: ToolPlan, item: Defined, isWanted: boolean, more: Fields = {}): Fields | undefined {
  const { home } = share;
  const obstacle = isWanted ? obstacleTo(home, hookOf(item)) : undefined;
  if (obstacle) share.lose(item.id, obstacle.field, obstacle.reason);
  if (!share.isInReach) return undefined;
  if (!isWanted || obstacle) {
    const { workspace, targets } = share.plan;
    const releases = !targets.all.includes(share.id) || isMeantFor(workspace.hub, item.id, share.id);
    return void share.settle({ item: item.id, stale: home.claimsOf(item.id), releases });
  }
  return share.attempt(() => {
    const handler = write(share, item, more);
    if (!handler) return undefined;
    share.deliver(item.id);
    const missed = missedTools(home.tool, hookOf(item));
    if (missed) share.lose(item.id, "matcher", missed.reason);
    if (home.tool.adapter === undefined && asDelivered(home.workspace, item, [share.id]) !== item)
      share.lose(item.id, "matcher", "it fires through the gateway, but is told the name mcp__loadout__SERVER__TOOL");
    if (home.tool.form === "plugin" && item.overrides[share.id])
      share.lose(item.id, "overrides", "the tool's hooks are plugins, which have no keys to set");
    noteSilences(share, item.id, true);
    return handler;
  });
}

/** Plans Claude Code's copy, and returns the handler that its file will hold, for whoever else reads that file. */
function planClaude(claude: ToolPlan, copilot: ToolPlan, { item, wanted }: HookRequest): Fields | undefined {
  const { plan, home } = claude;
  const hook = hookOf(item);
  const keepsOwnCopy = !copilot.isInReach && copilot.home.claimsOf(item.id).length > 0;
  const isShared = wanted.includes(COPILOT.id) && suitsCopilot(hook) && !keepsOwnCopy && !item.overrides[COPILOT.id];
  const isMuted = plan.workspace.site.scope === "project" && plan.targets.all.includes(COPILOT.id) && !isShared;
  const before = plan.tasks.length;
  const planned = planFor(claude, item, wanted.includes(CLAUDE.id), isMuted ? MUTED : {});
  if (planned || plan.tasks.slice(before).some(({ action }) => action === "delete")) return planned;
  const listed = attempt([], "", () => listedAt(home, hook.event)) ?? [];
  return (listed.find(({ label }) => label === labelOf(item.name)) ?? twinOf(listed, item.id, hook, [hook.matcher]))
    ?.handler;
}

/** A tool that runs Claude Code's copy gets none of its own, or the hook would fire twice. */
function planBorrower(share: ToolPlan, { item, wanted }: HookRequest): void {
  const isCopilot = share.home.tool === COPILOT;
  planFor(share, item, false);
  if (!wanted.includes(share.id))
    share.lose(item.id, "targets", "the tool also runs the hooks in Claude Code's settings");
  else if (isCopilot && suitsCopilot(hookOf(item))) share.deliver(item.id);
  else if (isCopilot) {
    const reason =
      "it runs your entry in .claude/settings.json with its own payload; delete that entry, and sync writes both";
    share.lose(item.id, "hook", reason);
  } else {
    const reason =
      "it runs Claude Code's copy, under its own tool names, if third-party configs are on; a second is not written";
    share.lose(item.id, "hook", reason);
  }
}

export function planHook(shares: ToolPlan[], request: HookRequest): void {
  const { item, wanted } = request;
  const [claude, copilot] = [CLAUDE, COPILOT].map((tool) => shares.find(({ id }) => id === tool.id)) as [
    ToolPlan,
    ToolPlan,
  ];
  const { plan } = claude;
  if (holdsToken(hookOf(item).command)) {
    const hint = "Keep it in an environment variable, and name that in the command.";
    const message = `${item.id} has a literal token in its command, so it is not synced`;
    return void plan.errors.push({ path: item.file, message, hint });
  }
  const inClaude = planClaude(claude, copilot, request);
  const isReadByCopilot = inClaude && plan.workspace.site.scope === "project" && inClaude.bash !== MUTED.bash;
  for (const share of shares.filter((one) => one !== claude)) {
    if (share === copilot ? isReadByCopilot : share.id === CURSOR.id && inClaude) planBorrower(share, request);
    else planFor(share, item, wanted.includes(share.id));
  }
  for (const target of wanted.filter((id) => !shares.some((share) => share.id === id))) {
    const reason =
      target === VS_CODE
        ? "it ignores matchers and does not document its calls, so a guard may block nothing; not written"
        : "the tool's hook payloads are not confirmed, so a guard may block nothing; not written";
    plan.losses.push({ item: item.id, target, field: "hook", reason });
  }
  if (inClaude && !wanted.includes(VS_CODE)) {
    const reason = "the tool may also run the hooks in Claude Code's settings";
    plan.losses.push({ item: item.id, target: VS_CODE, field: "targets", reason });
  }
}
