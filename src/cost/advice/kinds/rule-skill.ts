import { join } from "node:path";
import { type Defined, FOLDERS, itemId } from "../../../hub/items.ts";
import { SKILL_FILE } from "../../../hub/skills.ts";
import { inert, skillNameFor } from "../../../sync/expose/server-skill.ts";
import { writeOf } from "../../../sync/plan/compare-value.ts";
import { writePage } from "../../../system/edit/frontmatter.ts";
import { WHOLE } from "../../../system/edit/parts.ts";
import { freeName } from "../../../system/text.ts";
import { unique } from "../../../system/values.ts";
import type { HeldRule } from "../../bill/types.ts";
import type { HubEdit } from "../hub-edit.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";

const LONG_TOKENS = 500;
const LONGEST_DESCRIPTION = 300;
const MOST_TOPICS = 10;
const BLOCK = /^\s*<!-- loadout:begin /;

function descriptionOf({ name, description, text }: HeldRule): string {
  const prose = text.replace(/^```[^]*?^```/gm, "");
  const headings = unique(Array.from(prose.matchAll(/^#{1,3} +(.+)/gm), ([, heading]) => heading!.trim()));
  const topics = description || headings.slice(0, MOST_TOPICS).join(", ") || name;
  return inert(`Rules to follow. Use before any work that concerns: ${topics}`, LONGEST_DESCRIPTION);
}

/** The rule stays in the hub, switched off. */
function convert(hub: HubEdit, id: string, name: string, description: string): void {
  const { workspace } = hub;
  const path = join(workspace.site.dir, FOLDERS.skill, name, SKILL_FILE);
  const text = writePage({ fields: { name, description }, body: (hub.item(id) as Defined).body });
  const skill = itemId("skill", name);
  hub.write(skill, path, writeOf(workspace, path, WHOLE, text));
  const { targets, except, projects } = hub.stated(id);
  for (const [key, value] of Object.entries({ targets, except, projects })) if (value) hub.set(skill, [key], value);
  hub.set(id, ["enabled"], false);
}

export function ruleToSkill(subject: Subject, { subjects }: Setting): Proposal[] {
  if (!subject.is("rule") || subject.held.activation !== "always" || subject.tokens <= LONG_TOKENS) return [];
  const { id, held, workspace } = subject;
  const description = descriptionOf(held);
  const name = freeName(skillNameFor(held.name), (one) => {
    const isHeld = subjects.some((other) => other.held.kind !== "rule" && other.held.name === one);
    return isHeld || workspace?.disk.has(join(workspace.site.dir, FOLDERS.skill, one)) === true;
  });
  const isContextFile = subject.holdings.some(
    (one) =>
      !BLOCK.test((one.held as HeldRule).text) &&
      workspace?.places.some(({ spellings }) => spellings.includes(one.held.path)),
  );
  const whole = isContextFile ? "This is a whole context file. " : "";
  const hasImports = /^\s*@[\w~./]\S*\s*$/m.test(held.text);
  return [
    {
      action: "skill",
      subjects: [subject],
      summary: `Turn ${id} into the skill ${name}`,
      reason: "it is long, and sent whole with every request",
      caution: `${whole}The model reads a skill only when it judges that it applies, so keep what must always hold in a rule.`,
      becomes: itemId("skill", name),
      isOnlyByName: isContextFile,
      byHand: hasImports
        ? "It imports other files, which a skill cannot. Move its text with `loadout new skill`."
        : undefined,
      changes: [{ item: id, to: "skill", description }],
      edit: (hub) => convert(hub, id, name, description),
    },
  ];
}
