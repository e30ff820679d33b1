import { projectRootAt } from "../../../hub/locate.ts";
import { shortenHome } from "../../../system/host.ts";
import { isWithin } from "../../../system/paths.ts";
import { plural } from "../../../system/text.ts";
import { unique } from "../../../system/values.ts";
import { locationsOf } from "../../../targets/places.ts";
import { countOf } from "../../usage/usage.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";
import { listInWords, toolsInWords } from "../words.ts";

const MOST_PROJECTS = 2;
const FEWEST = { calls: 3, sessionsElsewhere: 2 };
const ENOUGH_ELSEWHERE = 5;

export function scopeToProject(subject: Subject, setting: Setting): Proposal[] {
  const { host } = setting;
  const { id, held, uses, workspace } = subject;
  if (held.kind !== "mcp" || held.exposure === "skill" || held.scope !== "user" || countOf(uses) < FEWEST.calls)
    return [];
  const known = subject.targetsToGoBy();
  if (!workspace || setting.isForSomeProjects(subject) || known.length === 0) return [];
  const found = unique(
    unique(uses.map(({ session }) => session.folder)).map((folder) =>
      folder === undefined ? folder : projectRootAt(host, folder),
    ),
  );
  const roots = found.filter((root) => root !== undefined).sort();
  if (roots.length < found.length || roots.length > MOST_PROJECTS) return [];
  const elsewhere = subject.sessions.filter(({ folder }) => folder && !roots.some((root) => isWithin(root, folder)));
  if (elsewhere.length < FEWEST.sessionsElsewhere) return [];

  const hasPrivateConfig = (target: string) =>
    locationsOf(host, workspace.catalogue.byId(target), "user", "mcp").some(({ projectKey }) => projectKey);
  const needsGateway = held.exposure === "direct" && !subject.targets.every(hasPrivateConfig);
  const projects = roots.map((root) => shortenHome(host, root));
  const names = listInWords(projects);
  const unknown = subject.targets.filter((target) => !known.includes(target));
  const caution = [
    "Other folders no longer get it, in any tool.",
    unknown.length > 0 && `Too little is known of its use in ${toolsInWords(unknown)}.`,
    needsGateway && "It comes through the gateway, which knows the project.",
  ];
  return [
    {
      action: "project",
      subjects: [subject],
      summary: `Offer ${id} only in ${names}`,
      reason: `used ${plural(countOf(uses), "time")} there, and in none of ${plural(elsewhere.length, "session")} elsewhere`,
      doubt:
        subject.doubtIn(known) ??
        (elsewhere.length < ENOUGH_ELSEWHERE ? `under ${ENOUGH_ELSEWHERE} sessions elsewhere` : undefined),
      caution: caution.filter(Boolean).join(" "),
      where: roots.some((root) => isWithin(root, host.cwd)) ? "in other folders" : undefined,
      projects,
      changes: [{ item: id, to: "removed" }],
      exposure: needsGateway ? "gateway" : undefined,
      edit(hub) {
        hub.set(id, ["projects"], projects);
        if (needsGateway) hub.set(id, ["expose"], "gateway");
      },
    },
  ];
}
