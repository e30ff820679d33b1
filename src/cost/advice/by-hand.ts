import { shortenHome } from "../../system/host.ts";
import type { Setting } from "./setting.ts";
import type { Subject } from "./subject.ts";
import type { Proposal } from "./types.ts";
import { toolsInWords } from "./words.ts";

/** Why `optimize` cannot change an item, and what the user can do. */
export function obstacleTo(subject: Subject, setting: Setting): string | undefined {
  const { id, held, holdings, workspace, targets } = subject;
  const path = shortenHome(setting.host, held.path);
  if (held.plugin) {
    const tools = toolsInWords(targets);
    return `It belongs to the plugin ${held.plugin}. Disable that in ${tools}, and add to the hub only the parts that you use.`;
  }
  if (!workspace)
    return "It is this project's own, and the project has no hub. `loadout optimize --project` makes one.";
  if (holdings.some((one) => one.held.scope !== held.scope))
    return "You and the project each have one of this name. Choose with --global or --project.";
  if (!workspace.hub.items.has(id) && setting.originalsOf(subject).length === 0)
    return `\`loadout adopt\` does not take it. Edit ${path} yourself.`;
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
