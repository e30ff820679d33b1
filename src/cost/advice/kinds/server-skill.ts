import { describeServerSkill } from "../../../sync/expose/server-skill.ts";
import { sumBy } from "../../../system/values.ts";
import { countOf } from "../../usage/usage.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";

const LARGE_TOKENS = 2000;
/** Either makes a server rarely used. The second is for a few long sessions. */
const RARELY = { idle: 0.8, requestsPerUse: 100 };

const WORDS = {
  skill: {
    summary: (id: string) => `Turn ${id} into a skill`,
    caution: "The model calls its tools from the shell, with `loadout mcp call`.",
  },
  search: {
    summary: (id: string) => `Put ${id} behind the gateway's search`,
    caution: "The model finds its tools with `search_tools`.",
  },
};

function isRarelyUsed({ idle = 1, uses, sessions }: Subject): boolean {
  return idle >= RARELY.idle || countOf(uses) * RARELY.requestsPerUse <= sumBy(sessions, ({ requests }) => requests);
}

/** Not every tool has skills, and some restrictions cannot hold for a call from the shell. */
function wayFor(subject: Subject, setting: Setting): keyof typeof WORDS {
  const { workspace, held, targets } = subject;
  const lacksSkills = (target: string) => workspace && !workspace.catalogue.byId(target)[held.scope].skill?.length;
  if (setting.isForSomeProjects(subject) || targets.some(lacksSkills)) return "search";
  return setting.blockerOf(subject, "skill") && !setting.blockerOf(subject, "search") ? "search" : "skill";
}

export function serverToSkill(subject: Subject, setting: Setting): Proposal[] {
  if (!subject.is("mcp") || subject.tokens <= LARGE_TOKENS || !isRarelyUsed(subject)) return [];
  const { id, held } = subject;
  const exposure = wayFor(subject, setting);
  const { description } = describeServerSkill(held, held.listing && { ...held.listing, tools: held.tools });
  const team = held.scope === "project" ? " Teammates need Loadout, and `loadout trust`." : "";
  return [
    {
      action: exposure,
      subjects: [subject],
      summary: WORDS[exposure].summary(id),
      reason: subject.useInWords,
      caution: WORDS[exposure].caution + team,
      isSafe: true,
      changes: [{ item: id, to: "exposure", exposure, description }],
      exposure,
      edit: (hub) => hub.set(id, ["expose"], exposure),
    },
  ];
}
