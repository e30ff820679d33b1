import type { Skill, SkillFile } from "../../hub/items.ts";
import { asCopied, mainFileOf, SKILL_FILE, skillText, storedPath } from "../../hub/skills.ts";
import { withoutTriggers, withTriggers } from "../../hub/triggers.ts";
import { below, under } from "../../system/paths.ts";
import { unique } from "../../system/values.ts";
import { isCutShort, isLitter, isRestorable, isSameFile } from "../plan/compare-skill.ts";
import { showFile } from "../plan/preview.ts";
import { copiesInto, copyOf, newSkillFolder } from "../plan/skill-writes.ts";
import type { Comparison } from "../report.ts";
import type { FileWrite } from "../task.ts";
import type { SkillCopy } from "./found.ts";
import type { Claiming, Intake } from "./intake.ts";

const byName = (skill: Skill) => new Map(skill.files.map((file) => [file.name, file]));

/** The names of the files in which two skills differ. */
function differences({ workspace }: Intake, a: Skill, b: Skill): string[] {
  const [left, right] = [byName(a), byName(b)];
  return unique([...left.keys(), ...right.keys()]).filter((name) => {
    const [one, other] = [left.get(name), right.get(name)];
    return !one || !other || !isSameFile(workspace.host, one, other, true);
  });
}

function compareSkills(intake: Intake, a: Skill, b: Skill): Comparison[] {
  return differences(intake, a, b).map((name) => {
    const [before, after] = [a, b].map((skill) => {
      const file = byName(skill).get(name);
      return file
        ? `${file.mode & 0o100 && !file.link ? "(executable)\n" : ""}${showFile(storedPath(skill.folder, file))}`
        : "";
    });
    return { from: under(a.folder, name), to: under(b.folder, name), before: before!, after: after! };
  });
}

const claimFile = (copy: SkillCopy, name: string, file?: SkillFile): Claiming => ({
  copy,
  path: under(copy.path, name),
  hashes: file ? [file.hash] : [],
});

/** `chosen` is the copy that `--from` picked. Returns the copies that the skill now stands for. */
export function adoptNewSkill(intake: Intake, copies: SkillCopy[], chosen?: SkillCopy): SkillCopy[] {
  const { skill } = chosen ?? copies[0]!;
  const equal = copies.filter((copy) => differences(intake, skill, copy.skill).length === 0);
  const others = copies.filter((copy) => !equal.includes(copy));
  if (!chosen && others.length > 0) {
    const reason = `differs from the skill of the same name in ${copies[0]!.path}`;
    intake.conflict([copies[0]!, ...others], reason, () =>
      others.flatMap((copy) => compareSkills(intake, skill, copy.skill)),
    );
    return [];
  }
  const { path, folder } = newSkillFolder(intake.workspace, skill.name);
  const writes = copiesInto(skill, folder);
  const claimings = equal.flatMap((copy) => copy.skill.files.map((file) => claimFile(copy, file.name, file)));
  intake.take(equal, claimings, { path, folder, writes, newTree: asCopied(skill.files) });
  return equal;
}

/** A file that a copy has changed, added or, with no `file`, removed. */
interface FileChange {
  copy: SkillCopy;
  name: string;
  file?: SkillFile;
  /** The hub's file is no longer the one that the copy was made from. */
  isContested: boolean;
}

function changesIn(intake: Intake, hub: Skill, copy: SkillCopy): FileChange[] {
  const [stated, present] = [byName(hub), byName(copy.skill)];
  const isForeign = copy.claims.length === 0;
  const asCopiedMain = mainFileOf(withTriggers(intake.workspace, hub).skill);
  return differences(intake, hub, copy.skill).flatMap((name) => {
    const [wanted, file] = [stated.get(name), present.get(name)];
    const claimed = copy.claims.filter((claim) => below(copy.path, claim.path) === name).map(({ hash }) => hash);
    const forms = name === SKILL_FILE && asCopiedMain.rewritten ? [wanted, asCopiedMain] : [wanted];
    if (forms.length > 1 && file?.hash === asCopiedMain.hash) return [];
    const isHubAsWritten = wanted ? forms.some((form) => claimed.includes(form!.hash)) : claimed.length === 0;
    const change = { copy, name, file, isContested: !isForeign && !isHubAsWritten };
    if (isForeign) return change;
    if (file && claimed.includes(file.hash) && !isHubAsWritten) return [];
    // Running a skill adds files, and sync puts missing ones back, so those count as edits only on request.
    if (!file) return intake.isNamed && isHubAsWritten ? change : [];
    if (!wanted) return claimed.length > 0 || (intake.isNamed && !isLitter(name)) ? change : [];
    const couldBeDamaged =
      !intake.isNamed && isRestorable(copy.claims) && file.link === undefined && wanted.link === undefined;
    const isDamaged =
      couldBeDamaged &&
      file.hash !== wanted.hash &&
      isCutShort(storedPath(copy.skill.folder, file), storedPath(hub.folder, wanted));
    return isDamaged ? [] : change;
  });
}

export function adoptSkillEdits(intake: Intake, hub: Skill, copies: SkillCopy[], chosen?: SkillCopy): void {
  const changes = (chosen ? [chosen] : copies).flatMap((copy) => changesIn(intake, hub, copy));
  const sources = unique(changes.map(({ copy }) => copy));
  if (changes.length === 0) return;
  const taken = new Map(changes.map((change) => [change.name, change]));
  const isSplit = changes.some(({ name, file }) => taken.get(name)!.file?.hash !== file?.hash);
  const isUnasked = !intake.isNamed && sources.some(({ claims }) => claims.length === 0);
  const isContested = !chosen && changes.some((change) => change.isContested);
  if (isSplit || isUnasked || isContested) {
    const reason = isUnasked
      ? "differs from the hub's skill of the same name"
      : `the same file was changed ${isSplit ? "in another copy" : "in the hub"} too`;
    intake.conflict(sources, reason, () => sources.flatMap((copy) => compareSkills(intake, hub, copy.skill)), true);
    return;
  }
  const stated = byName(hub);
  const writes = [...taken.values()].map(({ copy, name, file }): FileWrite => {
    const old = stated.get(name);
    const target = old ? storedPath(hub.folder, old) : under(hub.folder, name);
    if (!file) return { target, expected: old?.exact };
    const rewritten = () => withoutTriggers(intake.workspace, hub, skillText(intake.workspace, copy.skill));
    const hasTriggers = name === SKILL_FILE && file.link === undefined && hub.triggers.length > 0;
    return copyOf(copy.skill, hasTriggers ? { ...file, rewritten } : file, target, old?.exact);
  });
  const whole = sources.flatMap((copy) =>
    copy.claims.length > 0 ? [] : copy.skill.files.map((file) => claimFile(copy, file.name, file)),
  );
  const claimings = [...changes.map(({ copy, name, file }) => claimFile(copy, name, file)), ...whole];
  intake.take(sources, claimings, { path: hub.folder, folder: hub.folder, writes });
}
