import type { Hook } from "../../hub/hooks.ts";
import { type Effect, EFFECTS, PERMISSIONS, type Permissions } from "../../hub/permissions.ts";
import { maskPlainTokens, maskText } from "../../hub/tokens.ts";
import { type Slot, slotId, WHOLE } from "../../system/edit/parts.ts";
import { uniqueBy } from "../../system/values.ts";
import { GENERATED, type Piece, renderHook } from "../../targets/guards/hook-forms.ts";
import { CHECKS_FILE } from "../../targets/guards/tools.ts";
import { type Said, translate, type Translation } from "../../targets/guards/translate.ts";
import { HIDDEN_ALLOW, permissionsThrough, serversAs } from "../expose/delivered.ts";
import { toolsNamedBy } from "../expose/names.ts";
import { addressOf, byAddress } from "../ledger.ts";
import { noteSilences, obstacleTo } from "./caveats.ts";
import type { Home } from "./homes.ts";
import type { ToolPlan } from "./settle.ts";

/** A piece, with the allows that writing it would add. */
type Announced = Piece & { allows?: Said[] };

export const ruleSlot = (effect: Effect, text: string): Slot => ({ key: ["permissions", effect], entry: { "": text } });

const fieldOf = ({ effect, rule }: Pick<Said, "effect" | "rule">) => `${effect} ${maskText(rule.text)}`;
const wordsOf = (said: Said[], effect: Effect) => said.flatMap((one) => (one.effect === effect ? one.words : []));

/** The allows that a generated file does not hold yet. */
function newAllows(
  { workspace }: Home,
  path: string,
  value: string,
  said: Said[],
  spell: (words: string) => string,
): Said[] {
  const before = workspace.file(path).text ?? "";
  if (before === value) return [];
  return said.filter(({ effect, words }) => effect === "allow" && !words.every((one) => before.includes(spell(one))));
}

function ownRules(home: Home, said: Said[]): Announced[] {
  const { rules } = home.tool;
  if (rules?.path === undefined || said.length === 0) return [];
  const path = home.at(rules.path);
  if (!path.endsWith(".json")) {
    const value = `${[`# ${GENERATED}`, ...EFFECTS.flatMap((effect) => wordsOf(said, effect))].join("\n")}\n`;
    return [{ path, slot: WHOLE, value, allows: newAllows(home, path, value, said, String) }];
  }
  const file = home.workspace.file(path);
  const pieces = said.flatMap((one) =>
    one.words.map((value) => ({
      path,
      slot: ruleSlot(one.effect, value),
      value,
      allows: one.effect === "allow" ? [one] : [],
    })),
  );
  // A rule that the user had already stays theirs, and outlasts the hub's.
  const isTheirs = ({ slot }: Piece) =>
    file.get(slot) !== undefined && home.workspace.ledger.at(path, slotId(slot)).length === 0;
  return uniqueBy(pieces, ({ slot }) => slotId(slot)).filter((piece) => !isTheirs(piece));
}

const CHECKING: Hook = { event: "PreToolUse", command: "" };

/** The file of rules that the adapter tests, and the hook that starts it. */
function adapterRules(home: Home, { checks, said }: Translation): Announced[] {
  const { tool } = home;
  const merged = tool.rules?.form === "opencode" ? said : [];
  if (checks.deny.length + checks.ask.length + merged.length === 0) return [];
  const bash =
    tool.rules?.form === "opencode" ? { ask: wordsOf(merged, "ask"), allow: wordsOf(merged, "allow") } : undefined;
  const path = home.beside(CHECKS_FILE);
  const value = `${JSON.stringify({ note: GENERATED, ...checks, bash }, null, 2)}\n`;
  const hook = renderHook(tool, home.adapter, undefined, CHECKING);
  return [
    { path, slot: WHOLE, value, allows: newAllows(home, path, value, merged, JSON.stringify) },
    { ...hook, path: home.at(hook.path) },
  ];
}

/** Returns false, and writes no more, at the first piece that cannot be written: an allow may lean on it. */
function settleAll(share: ToolPlan, pieces: Announced[]): boolean {
  return pieces.every((piece) => {
    const allows = piece.allows?.map(({ rule }) => maskPlainTokens({ command: rule.text }).command).join(", ");
    return share.settle({ item: PERMISSIONS, piece, stale: [], command: allows ? `allow ${allows}` : undefined });
  });
}

function write(share: ToolPlan, permissions: Permissions): Piece[] | undefined {
  const { home } = share;
  const tool = obstacleTo(home, CHECKING) ? { ...home.tool, adapter: undefined } : home.tool;
  const renamed = permissionsThrough(permissions, serversAs(home.workspace, [share.id], "gateway"));
  const translation = translate(renamed, tool, home.workspace.site.scope);
  for (const loss of translation.losses.filter(({ effect, rule }) => permissions[effect].includes(rule)))
    share.lose(PERMISSIONS, fieldOf(loss), loss.reason);
  const hidden = serversAs(home.workspace, [share.id], "search", "skill");
  for (const said of translation.said.filter(({ effect }) => effect === "allow")) {
    if (hidden.some((server) => toolsNamedBy(said.rule.tool, server).length > 0))
      share.lose(PERMISSIONS, fieldOf(said), HIDDEN_ALLOW);
  }
  const adapted = adapterRules(home, translation);
  const pieces = [...adapted, ...ownRules(home, translation.said)];
  if ((adapted.length > 0 && !share.ensureAdapter()) || !settleAll(share, pieces)) return undefined;
  if (adapted.length + translation.said.length === 0) return pieces;
  share.deliver(PERMISSIONS);
  noteSilences(share, PERMISSIONS, adapted.length > 0);
  return pieces;
}

function planFor(share: ToolPlan, permissions: Permissions, isWanted: boolean): void {
  const { plan, home } = share;
  const pieces = isWanted ? share.attempt(() => write(share, permissions)) : [];
  if (!pieces) return;
  const current = new Set(pieces.map(({ path, slot }) => addressOf(path, slotId(slot))));
  const stale = home.claimsOf(PERMISSIONS).filter(({ path, slot }) => !current.has(addressOf(path, slot)));
  // A hook that has to stay still needs its file of rules, which therefore goes last.
  const isChecks = (path: string) => Number(path === home.beside(CHECKS_FILE));
  const before = plan.conflicts.length;
  for (const claims of byAddress(stale.sort((a, b) => isChecks(a.path) - isChecks(b.path)))) {
    if (!isChecks(claims[0]!.path) || plan.conflicts.length === before)
      share.settle({ item: PERMISSIONS, stale: claims, releases: !isWanted });
  }
}

export function planPermissions(shares: ToolPlan[], permissions: Permissions): void {
  const { plan } = shares[0]!;
  const wanted = plan.targets.all.filter((id) => permissions.targets?.includes(id) ?? true);
  const before = plan.conflicts.length;
  for (const share of shares) if (share.isInReach) planFor(share, permissions, wanted.includes(share.id));
  for (const conflict of plan.conflicts.slice(before).filter(({ item }) => item === PERMISSIONS))
    conflict.hint = "Make the change in permissions.yaml; `loadout sync --force permissions` then replaces this.";

  if (EFFECTS.every((effect) => permissions[effect].length === 0)) return;
  for (const target of wanted.filter((id) => !shares.some((share) => share.id === id))) {
    const reason = "the tool's permission rules are not confirmed, so a deny may stop nothing; not written";
    plan.losses.push({ item: PERMISSIONS, target, field: "permissions", reason });
  }
}
