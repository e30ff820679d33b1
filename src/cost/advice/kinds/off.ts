import { plural } from "../../../system/text.ts";
import { unique } from "../../../system/values.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";
import { toolsInWords } from "../words.ts";

/** Where the history is enough, and no copy is shared with a tool where it is not. Else, wherever there is any. */
function targetsFor({ holdings, provenTargets, tracedTargets }: Subject): string[] {
  const pathsOf = (has: (target: string) => boolean) =>
    holdings.flatMap(({ target, held }) => (has(target) ? held.path : []));
  const unproven = pathsOf((target) => !provenTargets.includes(target));
  const traced = pathsOf((target) => tracedTargets.includes(target));
  const sure = holdings.filter(({ held }) => !unproven.includes(held.path));
  return (sure.length > 0 ? sure : holdings.filter(({ held }) => traced.includes(held.path))).map((one) => one.target);
}

export function turnOff(subject: Subject, setting: Setting): Proposal[] {
  const { id, held, holdings, uses } = subject;
  if (held.kind === "rule" || uses.length > 0 || setting.isNeededBySkill(subject)) return [];
  const targets = targetsFor(subject);
  if (targets.length === 0 || (held.kind !== "agent" && setting.isNamedBySubagent(held.name))) return [];
  const isEverywhere = targets.length === holdings.length && !setting.isNarrowed;
  return [
    {
      action: "off",
      subjects: [subject],
      summary: `Turn off ${id}${isEverywhere ? "" : ` in ${toolsInWords(targets)}`}`,
      reason: subject.useInWords,
      doubt: subject.doubtIn(targets),
      caution: "It stays in the hub, and `loadout enable` brings it back.",
      changes: [{ item: id, to: "removed", targets }],
      edit: (hub) => (isEverywhere ? hub.set(id, ["enabled"], false) : hub.withhold(id, targets)),
    },
  ];
}

/** Many small items as one piece, since each piece costs a bill for every target. */
export function turnOffTogether(proposals: Proposal[]): Proposal {
  const targets = unique(proposals.flatMap(({ changes }) => changes[0]!.targets ?? []));
  const unproven = unique(
    proposals.flatMap(({ subjects: [subject], changes }) => {
      const { provenTargets } = subject!;
      return changes[0]!.targets!.filter((target) => !provenTargets.includes(target));
    }),
  );
  return {
    ...proposals[0]!,
    group: unproven.length > 0 ? "unproven" : "others",
    doubt: unproven.length > 0 ? `too little is known of their use in ${toolsInWords(unproven)}` : undefined,
    subjects: proposals.flatMap(({ subjects }) => subjects),
    summary: `Turn off ${plural(proposals.length, "small item")}, in ${toolsInWords(targets)}`,
    reason: "none of them was used",
    caution: "They stay in the hub, and `loadout enable` brings one back.",
    changes: proposals.flatMap(({ changes }) => changes),
    edit: (hub, isKept) => proposals.forEach((one) => one.subjects.every(isKept) && one.edit(hub, isKept)),
  };
}
