import { shortenHome } from "../../system/host.ts";
import type { Held } from "../bill/types.ts";
import type { Setting } from "./setting.ts";
import type { Subject } from "./subject.ts";
import type { Proposal } from "./types.ts";
import { toolsInWords } from "./words.ts";

/** Why `optimize` cannot change an item, and what the user can do. */
export function obstacleTo(subject: Subject, setting: Setting): string | undefined {
  const { id, held, holdings, workspace, targets } = subject;
  const copies = holdings.flatMap(({ everyCopy }) => everyCopy);
  if (held.plugin) {
    const tools = toolsInWords(targets);
    return `It belongs to the plugin ${held.plugin}. Disable that in ${tools}, and add to the hub only the parts that you use.`;
  }
  if (!workspace)
    return "It is this project's own, and the project has no hub. `loadout optimize --project` makes one.";
  if (copies.some(({ scope }) => scope !== held.scope))
    return "You and the project each have one of this name. Choose with --global or --project.";
  const originals = setting.originalsOf(subject);
  const isAdopted = ({ kind, path }: Held) =>
    originals.some((copy) => kind !== "rule" || copy.path === path || copy.place.spellings.includes(path));
  // Context files in several folders go by one name, and only the root's is adopted.
  const isInHub = ({ kind, origin }: Held) => workspace.hub.items.has(id) && (kind !== "rule" || origin === "hub");
  const stray = copies.find((copy) => !isInHub(copy) && !isAdopted(copy) && !(copy.kind === "rule" && copy.isWiring));
  if (stray)
    return `\`loadout adopt\` does not take ${shortenHome(setting.host, stray.path)}. Edit that file yourself.`;
  if (setting.targetsOf(workspace).some((target) => targets.includes(target))) return undefined;
  return `The hub is not synced to a tool that has it. Add ${targets.join(", ")} to \`targets\` in loadout.yaml.`;
}

export function obstacleToProposal(proposal: Proposal, setting: Setting): string | undefined {
  const { subjects, touches = [], exposure, byHand } = proposal;
  const [obstacle] = [...subjects, ...touches].flatMap((subject) => obstacleTo(subject, setting) ?? []);
  const blocker = !obstacle && exposure && setting.blockerOf(subjects[0]!, exposure);
  if (!blocker) return obstacle ?? byHand;
  return `In ${shortenHome(setting.host, blocker.path)}, ${blocker.reason}. ${blocker.hint}`;
}
