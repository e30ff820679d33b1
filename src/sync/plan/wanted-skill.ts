import type { Skill, SkillFlaw } from "../../hub/items.ts";
import { asCopied, mainFileOf, SKILL_FILE, skillFiles, storedPath } from "../../hub/skills.ts";
import { withTriggers } from "../../hub/triggers.ts";
import { entryAt } from "../../system/disk.ts";
import { attempt } from "../../system/errors.ts";
import { isWithin, under } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";
import { plural } from "../../system/text.ts";
import { type Claim, LINK_SLOT } from "../ledger.ts";
import { compareSkill, isLitter, isRestorable, isUntouched } from "./compare-skill.ts";
import type { Placement } from "./layout.ts";
import type { Plan } from "./settle.ts";
import { copyOverLink, settleLink } from "./skill-link.ts";
import { copiesInto } from "./skill-writes.ts";

const FLAWS: Record<SkillFlaw, string> = {
  bom: "starts with a byte-order mark; save it without one",
  "loose-yaml": "is not strict YAML; put the value in quotes",
  "no-name": "has no name",
  "no-description": "has no description",
  "long-description": "has a description of over 1,024 characters",
};

/** Returns whether the copy is, or will be, as the hub has it. */
function settleCopy(plan: Plan, { path, targets }: Placement, skill: Skill, claims: Claim[]): boolean {
  const { workspace } = plan;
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
    const writes = copiesInto(skill, folder);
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

/** An original that says what the hub says is left as it is, without the trigger phrases. */
function isLeftAsWritten(plan: Plan, path: string, skill: Skill, claims: Claim[]): boolean {
  if (plan.rewritesOriginals || isRestorable(claims) || plan.workspace.ledger.at(path, LINK_SLOT).length > 0)
    return false;
  const present = attempt([], path, () => skillFiles(plan.workspace, path))?.find(({ name }) => name === SKILL_FILE);
  return present?.hash === mainFileOf(skill).hash;
}

export function planSkill(plan: Plan, placement: Placement, stated: Skill): void {
  const { workspace } = plan;
  const { path, targets } = placement;
  const claims = (workspace.ledger.byItem.get(stated.id) ?? []).filter(
    (claim) => isWithin(path, claim.path) && claim.slot !== LINK_SLOT,
  );
  const triggered = withTriggers(workspace, stated);
  const isOriginal = triggered.skill !== stated && isLeftAsWritten(plan, path, stated, claims);
  const skill = isOriginal ? stated : triggered.skill;
  const isSettled =
    settleLink(plan, placement, skill, claims) ??
    copyOverLink(plan, placement, skill) ??
    settleCopy(plan, placement, skill, claims);
  if (!isSettled) return;
  plan.deliver(placement);

  const lose = (tools: string[], field: string, reason: string) =>
    plan.losses.push(...tools.map((target) => ({ item: skill.id, target, field, reason })));
  for (const flaw of skill.flaws) {
    const dropping = targets.filter((target) => workspace.catalogue.byId(target).dropsSkillsWith?.includes(flaw));
    lose(dropping, "SKILL.md", `the tool skips a SKILL.md that ${FLAWS[flaw]}`);
  }
  if (isOriginal) {
    const remedy = `\`loadout sync --force ${shellWord(skill.id)}\` adds the phrases to its description`;
    lose(targets, "trigger", `the tool ignores this key in its own copy; ${remedy}`);
  } else if (triggered.left.length > 0) {
    lose(targets, "trigger", "the tool ignores this key, and the description could not take every phrase");
  }
}
