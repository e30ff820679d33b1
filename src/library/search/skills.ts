import { dirname } from "node:path";
import { itemId } from "../../hub/items.ts";
import { passes } from "../../hub/listing.ts";
import { isBroken } from "../../hub/load.ts";
import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { didYouMean } from "../../hub/schema.ts";
import { SKILL_FILE, skillText } from "../../hub/skills.ts";
import { listingOf, reachOf } from "../../sync/inventory.ts";
import { projectsOf } from "../../sync/plan/item-layout.ts";
import { Workspace } from "../../sync/workspace.ts";
import { LoadoutError, toError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";

export interface ShownSkill {
  name: string;
  folder: string;
  /** Its SKILL.md, and the names of its other files. */
  text: string;
  files: string[];
}

/** The skill that a tool would have here if it were listed: the project's before the user's, and only one that is on. */
export function showSkill(host: Host, typed: string, options: Narrowing & { target?: string }): ShownSkill {
  const name = typed.replace(/^skill\//i, "");
  const id = itemId("skill", name);
  const known: string[] = [];
  for (const site of locateHubs(host, options).toReversed()) {
    const workspace = new Workspace(host, site);
    const { hub } = workspace;
    const skill = hub.items.get(id);
    const fault = isBroken(hub, id) && (hub.errors.find(({ path }) => path.includes(name)) ?? hub.errors[0]);
    if (fault) throw toError(fault);
    for (const item of hub.items.values()) if (item.kind === "skill") known.push(item.name);
    if (skill?.kind !== "skill") continue;
    const refusal = (why: string, hint?: string) => new LoadoutError("unresolved", `${id} ${why}`, { hint });
    const listing = listingOf(workspace, skill);
    if (!listing.listed.enabled)
      throw refusal("is switched off", `\`loadout enable ${shellWord(id)}\` switches it on.`);
    if (!passes(listing, reachOf(workspace), options)) throw refusal(`is not meant for ${options.target}`);
    const isHere = (project: string) => isWithin(project, host.cwd);
    if (projectsOf(workspace, skill)?.some(isHere) === false) throw refusal("is meant for other projects");
    const files = skill.files.flatMap((file) => (file.name === SKILL_FILE ? [] : file.name));
    return { name, folder: dirname(skill.file), text: skillText(workspace, skill), files };
  }
  const hint = didYouMean(name, known, "`loadout skill search WORDS` finds one.");
  throw new LoadoutError("unresolved", `no hub here has a skill named ${name}`, { hint });
}
