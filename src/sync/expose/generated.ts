import { GATEWAY } from "../../hub/exposure.ts";
import { itemId, type Skill } from "../../hub/items.ts";
import type { Hub } from "../../hub/load.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import { writePage } from "../../system/edit/frontmatter.ts";
import { attempt } from "../../system/errors.ts";
import { fingerprint } from "../../system/hash.ts";
import { under } from "../../system/paths.ts";
import { GENERATED } from "../../targets/guards/hook-forms.ts";
import type { Store } from "../workspace.ts";

export const GATEWAY_ID = itemId("mcp", GATEWAY);
/** The skill that finds the skills that are `expose: search`. */
export const FINDER = "loadout-skills";
export const FINDER_ID = itemId("skill", FINDER);

const MARK = `<!-- ${GENERATED} -->`;

export const isGeneratedId = (hub: Hub, id: string) => (id === GATEWAY_ID || id === FINDER_ID) && !hub.items.has(id);

export function isGeneratedSkill({ disk }: Store, folder: string): boolean {
  const text = attempt([], folder, () => disk.text(under(folder, SKILL_FILE)));
  return text?.trimEnd().endsWith(MARK) ?? false;
}

export interface SkillWords {
  name: string;
  description: string;
  body: string;
  /** The command that shows what the skill has to offer. */
  start: string;
}

/** A skill that is synced like any other, under the id of what it stands for. `file` is where to change it. */
export function generatedSkill(id: string, file: string, { name, description, body, start }: SkillWords): Skill {
  const text = writePage({ fields: { name, description }, body: `${body}\n\n${MARK}` });
  const main = { name: SKILL_FILE, mode: 0o644, ...fingerprint(Buffer.from(text)), rewritten: () => text };
  const nothingMore = { tags: [], flaws: [], triggers: [], needs: { commands: [], mcp: [] }, folder: "" };
  return { kind: "skill", id, name, file, description, files: [main], generated: { text, start }, ...nothingMore };
}
