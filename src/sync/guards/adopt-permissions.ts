import { join } from "node:path";
import { EFFECTS, listsAt, loadPermissions, parseRule, PERMISSIONS, PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { holdsToken, maskText } from "../../hub/tokens.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { type Fields, unique, valueAt } from "../../system/values.ts";
import { WHOLE_GATEWAY } from "../../targets/dialects/access.ts";
import type { Intake } from "../adopt/intake.ts";
import { hubWrite } from "../plan/compare-value.ts";
import type { Home } from "./homes.ts";
import { ruleSlot } from "./permissions.ts";

/** Adds Claude Code's rules to permissions.yaml. Returns its id if Claude Code has any. */
export function adoptPermissions(intake: Intake, home: Home): string[] {
  const { workspace, selection } = intake;
  const { site, disk, catalogue, ledger } = workspace;
  const path = home.at(home.tool.hooks);
  const held = EFFECTS.flatMap((effect) => {
    const list = workspace.file(path).get({ key: ["permissions", effect] });
    const texts = Array.isArray(list) ? list.filter((text) => typeof text === "string") : [];
    return unique(texts).map((text) => ({ effect, text, slot: slotId(ruleSlot(effect, text)) }));
  });
  if (held.length === 0 || selection.items?.includes(PERMISSIONS) === false) return [];
  const permissions = loadPermissions(site, disk, catalogue, intake.errors);
  if (!permissions) return [PERMISSIONS];
  const inHub = new Set(EFFECTS.flatMap((effect) => permissions[effect].map(({ text }) => `${effect} ${text}`)));
  // Sync makes these from the hub's own rules.
  const isRenamed = (text: string, slot: string) =>
    text.startsWith(`${WHOLE_GATEWAY}__`) && ledger.at(path, slot).some(({ original }) => !original);
  const fresh = held.filter(({ effect, text, slot }) => !inHub.has(`${effect} ${text}`) && !isRenamed(text, slot));
  const skip = (reason: string) => intake.skipped.push({ item: PERMISSIONS, path, reason });
  if (!intake.isNamed) {
    if (fresh.some(({ slot }) => ledger.at(path, slot).length === 0))
      skip("they would apply in your other tools too; `loadout adopt permissions` takes them");
    return [PERMISSIONS];
  }

  const faultOf = (text: string) =>
    holdsToken(text)
      ? "seems to hold a token"
      : attempt([], path, () => parseRule(text).text) === text
        ? undefined
        : "is not a plain rule";
  const faulty = fresh.filter(({ text }) => faultOf(text));
  for (const { effect, text } of faulty) skip(`${effect} ${maskText(text)} ${faultOf(text)}`);
  const isNarrowed = faulty.some(({ effect }) => effect !== "allow") && fresh.some(({ effect }) => effect === "allow");
  if (isNarrowed) skip("no allow is taken while a deny or an ask stays behind");
  const taken = fresh.filter((rule) => !faulty.includes(rule) && !(isNarrowed && rule.effect === "allow"));
  if (taken.length === 0) return [PERMISSIONS];

  const file = join(site.dir, PERMISSIONS_FILE);
  const typed = workspace.file(file).get({ key: [] }) as Fields;
  const at = listsAt(typed);
  const keys = Object.keys(valueAt(typed, at) ?? {});
  const writes = taken.map(({ effect, text }) => {
    const key = [...at, keys.find((one) => one.toLowerCase() === effect) ?? effect];
    return hubWrite(workspace, file, { key, entry: { "": text } }, text);
  });
  const unclaimed = taken.filter(({ slot }) => ledger.at(path, slot).length === 0);
  const lines = unclaimed.map(({ slot, text }) => ledger.claimLine(path, slot, PERMISSIONS, valueHash(text), true));
  intake.takeGuard(PERMISSIONS, [{ tool: home.tool.id, path }], { path: file, writes }, lines);
  return [PERMISSIONS];
}
