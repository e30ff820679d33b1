import { type Defined, NOUNS, slug } from "../../hub/items.ts";
import { describeServer } from "../../hub/servers.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import { maskPlainTokens, tokenFields } from "../../hub/tokens.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { isWithin } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";
import { sameValue } from "../../system/values.ts";
import { misledBy } from "../../targets/places.ts";
import { fieldHashes } from "../bases.ts";
import { asDelivered } from "../expose/delivered.ts";
import { needsLoadout } from "../launcher.ts";
import { isPart } from "../task.ts";
import { isAlias } from "./aliases.ts";
import { compareItem, compareValue } from "./compare-value.ts";
import { ownFolder, WIRING } from "./copies.ts";
import type { Placement } from "./layout.ts";
import type { Plan } from "./settle.ts";
import { planSkill } from "./wanted-skill.ts";
import type { Wire } from "./wires.ts";

/** Returns whether the copy starts through the launcher. */
function planDefined(plan: Plan, placement: Placement, item: Defined): boolean {
  const { workspace } = plan;
  const { place, path, slot, targets, seed } = placement;
  const lose = (field: string, reason: string) =>
    plan.losses.push(...targets.map((target) => ({ item: item.id, target, field, reason })));
  if (place.ending === `/${SKILL_FILE}` && workspace.hub.items.has(`skill/${slug(item.name)}`)) {
    lose(item.kind, `the tool takes ${NOUNS[item.kind]}s as skills, and a skill has this name; not written`);
    return false;
  }
  const isLinked = isAlias(workspace, place, item.name, path);
  for (const target of isLinked ? targets : misledBy(place).filter((tool) => targets.includes(tool))) {
    plan.losses.push({
      item: item.id,
      target,
      field: "dialect",
      reason: "a link gives it another tool's copy, which is not translated",
    });
  }
  if (isLinked) {
    plan.keep(workspace.ledger.at(path, slotId(slot)));
    plan.deliver(placement);
    return false;
  }
  const { findings, rendering, found, meaning, isFaithful } = compareItem(
    workspace,
    { ...placement, item },
    { force: plan.forces(item.id, path), rewritesOriginals: plan.rewritesOriginals },
  );
  for (const { field, reason } of isFaithful ? [] : rendering.losses) lose(field, reason);
  const [main] = findings;
  for (const { tool, maxBytes } of place.shape === "files" ? place.readers : []) {
    if (!maxBytes || !targets.includes(tool.id) || Buffer.byteLength(String(rendering.value)) <= maxBytes) continue;
    plan.losses.push({
      item: item.id,
      target: tool.id,
      field: "body",
      reason: `the tool reads only the first ${maxBytes} bytes of the file`,
    });
  }
  if (!main) {
    // What the hub can no longer say to a tool is no reason to take the user's own entry away.
    const claims = workspace.ledger.at(path, slotId(slot));
    if (claims.some(({ original }) => original)) plan.keep(claims);
    return false;
  }
  for (const finding of findings) plan.keep(finding.claims);
  if (main.write && isPart(main.write)) main.write.seed = seed;

  const isFirst = plan.reserve(workspace.disk.real(path), main.slot, item.id);
  const runs =
    item.kind === "mcp" &&
    main.write &&
    item.fields.command !== undefined &&
    describeServer(maskPlainTokens(item.fields));
  const isKnown = found && sameValue(runs, describeServer(maskPlainTokens(found.fields)));
  const copy = { item: item.id, path, targets, command: runs && !isKnown ? runs : undefined };
  if (!plan.settle(isFirst ? copy : { ...copy, writes: [] }, findings)) {
    // A skill that was turned into a rule has no way back.
    const hint = `Make the change in ${item.file}; \`loadout sync --force ${shellWord(item.id)}\` replaces this.`;
    if (item.kind === "rule" && !item.id.startsWith("rule/")) plan.conflicts.at(-1)!.hint = hint;
    return false;
  }
  plan.deliver(placement);
  for (const hash of place.dialect ? main.wanted : []) plan.bases.set(hash, () => fieldHashes(meaning()));

  const tokens = item.kind === "mcp" ? tokenFields(main.write ? rendering.value : workspace.file(path).get(slot)) : [];
  if (tokens.length > 0) {
    const hint = `\`loadout sync --force ${shellWord(item.id)}\` moves it out.`;
    const warning = { path, message: `${item.id} keeps its literal token in ${tokens.join(", ")}`, hint };
    plan.warnings.push(warning);
    plan.literalTokens.set(warning, item.id);
  }
  const isLaunched = Boolean(rendering.launched) && !isFaithful;
  if (isLaunched && workspace.site.scope === "project" && !("serves" in item)) {
    plan.warnings.push(needsLoadout(item, "exec"));
  }
  return isLaunched;
}

/** Leaves a copy that this run may not touch, or cannot read, exactly as the ledger has it. */
function hold(plan: Plan, item: string, path: string): void {
  for (const claim of plan.workspace.ledger.byItem.get(item) ?? []) {
    if (isWithin(path, claim.path)) plan.keep([claim]);
  }
}

/** Plans every wanted copy, and returns whether any needs the launcher. */
export function planWanted(plan: Plan, placements: Placement[], wires: Wire[]): boolean {
  const isInReach = (item: string, targets: string[]) =>
    plan.includes(item) && targets.some((tool) => plan.targets.active.has(tool));
  let needsLauncher = false;
  for (const placement of placements) {
    const { item, place, path, targets } = placement;
    const isPlanned =
      isInReach(item.id, targets) &&
      attempt(plan.errors, path, () => {
        plan.guard.checkPlace(place);
        if (item.kind === "skill") planSkill(plan, placement, item);
        else if (planDefined(plan, placement, asDelivered(plan.workspace, item, targets))) needsLauncher = true;
        return true;
      });
    if (!isPlanned) hold(plan, item.id, ownFolder(place, path) ?? path);
  }
  for (const { path, slot, value, targets } of wires) {
    plan.keep(plan.workspace.ledger.at(path, slotId(slot)));
    if (!isInReach(WIRING, targets)) continue;
    attempt(plan.errors, path, () =>
      plan.settle({ item: WIRING, path, targets }, [compareValue(plan.workspace, path, slot, value)]),
    );
  }
  return needsLauncher;
}
