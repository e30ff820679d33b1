import { saysManual } from "../../../hub/skills.ts";
import { plural } from "../../../system/text.ts";
import type { Change, TargetBill } from "../../bill/types.ts";
import { billAfter } from "../savings.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";
import { toolsInWords } from "../words.ts";

const hiding = (skills: Subject[]) =>
  skills.map(({ id }): Change => ({ item: id, to: "exposure", exposure: "search" }));

/** Sync keeps a skill listed that only the user may invoke, even in a client that ignores the key. */
const canBeSearched = ({ held }: Subject) => held.kind === "skill" && !held.shows && !saysManual(held.header);

/** The fewest of the candidates, taken in order, without which every list fits. All of them if none does. */
function fewestToHide(bills: TargetBill[], candidates: Subject[]): Subject[] {
  let [low, high] = [1, candidates.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const changes = hiding(candidates.slice(0, middle));
    if (bills.some((bill) => billAfter(bill, changes).overflow)) low = middle + 1;
    else high = middle;
  }
  return candidates.slice(0, high);
}

/** Skills past a client's cap stop triggering. Those that nobody used make room for the rest. */
export function relieveOverflow(all: TargetBill[], movable: Subject[]): Proposal[] {
  const bills = all.filter(({ overflow }) => overflow);
  const cut = new Set(bills.flatMap(({ overflow }) => overflow!.items.map(({ item }) => item)));
  const candidates = movable
    .filter((subject) => canBeSearched(subject) && subject.uses.length === 0)
    .filter(({ targets }) => bills.some(({ id }) => targets.includes(id)))
    .sort((a, b) => Number(cut.has(b.id)) - Number(cut.has(a.id)) || b.tokens - a.tokens);
  if (candidates.length === 0) return [];
  const subjects = fewestToHide(bills, candidates);
  const isKnown = subjects.every(({ idle }) => idle !== undefined);
  const clients = toolsInWords(bills.map(({ id }) => id));
  return [
    {
      action: "search",
      group: "skills",
      subjects,
      summary: `Put ${plural(subjects.length, "skill")} behind one skill that searches them`,
      reason: `${cut.size} do not fit the skill list of ${clients}; ${isKnown ? "these were not used" : "the use of these is unknown"}`,
      caution: "No client lists them any more, so the model has to look for one first.",
      changes: hiding(subjects),
      edit: (hub, isKept) => subjects.filter(isKept).forEach(({ id }) => hub.set(id, ["expose"], "search")),
    },
  ];
}
