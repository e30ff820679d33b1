import { plural } from "../../../system/text.ts";
import { unique } from "../../../system/values.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";
import { toolsInWords } from "../words.ts";

/** Only in the targets whose history shows it, and that share no copy with one whose history does not. */
export function turnOff(subject: Subject, setting: Setting): Proposal[] {
  const { id, held, holdings, uses } = subject;
  if (held.kind === "rule" || uses.length > 0 || setting.isNeededBySkill(subject)) return [];
  const proven = subject.provenTargets;
  const kept = holdings.filter(({ target }) => !proven.includes(target)).map((one) => one.held.path);
  const targets = holdings.filter((one) => !kept.includes(one.held.path)).map(({ target }) => target);
  if (targets.length === 0 || (held.kind !== "agent" && setting.isNamedBySubagent(held.name))) return [];
  const isEverywhere = kept.length === 0 && !setting.isNarrowed;
  return [
    {
      action: "off",
      subjects: [subject],
      summary: `Turn off ${id}${isEverywhere ? "" : ` in ${toolsInWords(targets)}`}`,
      reason: subject.useInWords,
      caution: "It stays in the hub, and `loadout enable` brings it back.",
      changes: [{ item: id, to: "removed", targets }],
      edit: (hub) => (isEverywhere ? hub.set(id, ["enabled"], false) : hub.withhold(id, targets)),
    },
  ];
}

/** Many small items as one piece, since each piece costs a bill for every target. */
export function turnOffTogether(proposals: Proposal[]): Proposal {
  const targets = unique(proposals.flatMap(({ changes }) => changes[0]!.targets ?? []));
  return {
    ...proposals[0]!,
    group: "others",
    subjects: proposals.flatMap(({ subjects }) => subjects),
    summary: `Turn off ${plural(proposals.length, "other item")}, in ${toolsInWords(targets)}`,
    reason: "none of them was used",
    caution: "They stay in the hub, and `loadout enable` brings one back.",
    changes: proposals.flatMap(({ changes }) => changes),
    edit: (hub, isKept) => proposals.forEach((one) => one.subjects.every(isKept) && one.edit(hub, isKept)),
  };
}
