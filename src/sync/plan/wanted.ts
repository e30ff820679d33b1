import { type Defined, NOUNS, type Skill, type SkillFlaw, slug } from "../../hub/items.ts";
import { describeServer } from "../../hub/servers.ts";
import { asCopied, SKILL_FILE, storedPath } from "../../hub/skills.ts";
import { maskPlainTokens, tokenFields } from "../../hub/tokens.ts";
import { entryAt } from "../../system/disk.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { isWithin, under } from "../../system/paths.ts";
import { plural } from "../../system/text.ts";
import { cached, sameValue } from "../../system/values.ts";
import { misledBy } from "../../targets/places.ts";
import { fieldHashes } from "../bases.ts";
import { shellWord } from "../report.ts";
import { isPart } from "../task.ts";
import { isAlias } from "./aliases.ts";
import { compareSkill, copyOf, isLitter, isRestorable, isUntouched } from "./compare-skill.ts";
import { compareItem, compareValue } from "./compare-value.ts";
import { ownFolder, WIRING } from "./copies.ts";
import type { Placement } from "./layout.ts";
import type { Plan } from "./settle.ts";
import type { Wire } from "./wires.ts";

const FLAWS: Record<SkillFlaw, string> = {
  bom: "starts with a byte-order mark; save it without one",
  "loose-yaml": "is not strict YAML; put the value in quotes",
  "no-name": "has no name",
  "no-description": "has no description",
  "long-description": "has a description of over 1,024 characters",
};

function deliver(plan: Plan, { item, targets }: Placement): void {
  for (const tool of targets) cached(plan.delivered, tool, () => new Set()).add(item.id);
}

/** Returns whether the copy is, or will be, as the hub has it. */
function settleSkill(plan: Plan, { path, targets }: Placement, skill: Skill): boolean {
  const { workspace } = plan;
  const claims = (workspace.ledger.byItem.get(skill.id) ?? []).filter((claim) => isWithin(path, claim.path));
  plan.keep(claims);
  const folder = workspace.disk.real(path);
  const isFirst = plan.reserve(folder, "-", skill.id);
  if (isUntouched(workspace, skill, path, claims)) return true;
  const isNew = !entryAt(folder);
  const newTree = isNew ? asCopied(skill.files) : undefined;
  const copy = { item: skill.id, path, targets, folder, isRestorable: isNew || isRestorable(claims), newTree };
  if (isNew && isFirst && claims.length === 0) {
    // With nothing there and nothing claimed, there is nothing to compare.
    plan.guard.checkWrite(folder, path);
    const writes = skill.files.map((file) => copyOf(skill, file, under(folder, file.name)));
    const added = skill.files.map(({ name, hash }) =>
      workspace.ledger.claimLine(under(path, name), "-", skill.id, hash, false),
    );
    plan.tasks.push({ ...copy, store: workspace, action: "create", writes, added, removed: [] });
    return true;
  }

  const { findings, extras } = compareSkill(workspace, skill, path, claims);
  for (const finding of findings) plan.keep(finding.claims);
  const removals = extras.map((file) => ({ target: storedPath(folder, file), expected: file.exact }));
  if (!plan.settle(isFirst ? copy : { ...copy, writes: [] }, findings, removals)) return false;
  const added = claims.length > 0 ? extras.filter(({ name }) => !isLitter(name)) : [];
  if (added.length > 0) {
    const message = `${added[0]!.name}${added.length > 1 ? ` and ${plural(added.length - 1, "more file")}` : ""}: not in the hub, and left alone`;
    plan.warnings.push({
      path,
      message,
      hint: `\`loadout adopt ${shellWord(skill.id)}\` takes them in, unless git ignores them.`,
    });
  }
  return true;
}

function planSkill(plan: Plan, placement: Placement, skill: Skill): void {
  if (!settleSkill(plan, placement, skill)) return;
  const { targets } = placement;
  deliver(plan, placement);
  for (const target of skill.flaws.length > 0 ? targets : []) {
    for (const flaw of skill.flaws.filter((one) =>
      plan.workspace.catalogue.byId(target).dropsSkillsWith?.includes(one),
    )) {
      plan.losses.push({
        item: skill.id,
        target,
        field: "SKILL.md",
        reason: `the tool skips a SKILL.md that ${FLAWS[flaw]}`,
      });
    }
  }
}

/** Returns whether the copy starts through the launcher. */
function planDefined(plan: Plan, placement: Placement, item: Defined): boolean {
  const { workspace, options } = plan;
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
    deliver(plan, placement);
    return false;
  }
  const rewritesOriginals = options.force && options.items !== undefined;
  const { findings, rendering, found, meaning, isFaithful } = compareItem(
    workspace,
    { ...placement, item },
    { force: options.force, rewritesOriginals },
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
  if (!plan.settle(isFirst ? copy : { ...copy, writes: [] }, findings)) return false;
  deliver(plan, placement);
  for (const hash of place.dialect ? main.wanted : []) plan.bases.set(hash, () => fieldHashes(meaning()));

  const tokens = item.kind === "mcp" ? tokenFields(main.write ? rendering.value : workspace.file(path).get(slot)) : [];
  if (tokens.length > 0) {
    const hint =
      item.fields.command === undefined ? undefined : `\`loadout sync --force ${shellWord(item.id)}\` moves it out.`;
    plan.warnings.push({ path, message: `${item.id} keeps its literal token in ${tokens.join(", ")}`, hint });
  }
  const isLaunched = Boolean(rendering.launched) && !isFaithful;
  if (isLaunched && workspace.site.scope === "project") {
    const message = `${item.id} starts through \`loadout mcp exec\`, so teammates need Loadout on their PATH`;
    plan.warnings.push({
      path: item.file,
      message,
      hint: "It starts once approved with `loadout trust`, on this machine too.",
    });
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
        else if (planDefined(plan, placement, item)) needsLauncher = true;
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
