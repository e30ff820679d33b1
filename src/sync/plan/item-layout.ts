import { resolve } from "node:path";
import type { Item } from "../../hub/items.ts";
import { expandHome } from "../../system/host.ts";
import { cached } from "../../system/values.ts";
import { misreadings } from "../../targets/dialects/commands.ts";
import { isDeep, type Place, placeForProject } from "../../targets/places.ts";
import type { Loss } from "../report.ts";
import type { Workspace } from "../workspace.ts";
import {
  arrange,
  concerns,
  type Layout,
  optionFor,
  type Placement,
  placementsOf,
  type Request,
  shortfalls,
} from "./layout.ts";
import { foreignCopyFinder } from "./presence.ts";

function misreadLosses({ item, place, targets }: Placement): Loss[] {
  if (item.kind !== "command") return [];
  return place.readers
    .filter(({ tool }) => targets.includes(tool.id))
    .flatMap((reader) =>
      misreadings(item.body, reader).map((reason) => ({
        item: item.id,
        target: reader.tool.id,
        field: "body",
        reason,
      })),
    );
}

/** Lays out every kind but rules. Items that ask for the same thing share one answer, so the cost is per item. */
export function layOutItems(workspace: Workspace, requests: Request[], all: string[]): Layout {
  const layout: Layout = { placements: [], losses: [] };
  const isForeign = foreignCopyFinder(workspace, all);
  const optionCache = new Map<string, ReturnType<typeof optionFor>[]>();
  const answers = new Map<string, { chosen: ReturnType<typeof optionFor>[]; lacks: ReturnType<typeof shortfalls> }>();

  for (const request of requests) {
    const { item, wanted } = request;
    const isNested = item.kind !== "mcp" && item.name.includes("/");
    const shape = `${item.kind} ${isNested}`;
    const options = cached(optionCache, shape, () =>
      workspace.places
        .filter((place) => place.kind === item.kind)
        .map((place) => optionFor(workspace, place, all, isNested && isDeep(place))),
    );
    const pinned = options.filter((option) => isForeign(item, option.places[0]!) && concerns(option, wanted));
    const question = `${shape} ${wanted.join()} ${pinned.map((option) => options.indexOf(option)).join()}`;
    const { chosen, lacks } = cached(answers, question, () => {
      const answer = arrange(workspace, request, options, pinned).chosen;
      return { chosen: answer, lacks: shortfalls(workspace, request, answer) };
    });
    const placements = placementsOf(request, chosen);
    layout.placements.push(...placements);
    layout.losses.push(...placements.flatMap(misreadLosses));
    for (const lack of lacks) layout.losses.push({ item: item.id, ...lack });
  }
  return layout;
}

export function projectsOf({ host, hub, site }: Workspace, item: Item): string[] | undefined {
  const projects = site.scope === "user" ? hub.settings.items.get(item.id)?.projects : undefined;
  return projects?.map((project) => resolve(host.home, expandHome(host, project)));
}

/** A user's item for some projects only goes into a tool's private config for each, never into the project's files. */
export function layOutForProjects(workspace: Workspace, request: Request, projects: string[], all: string[]): Layout {
  const { item, wanted } = request;
  const homes = workspace.places.filter((place) => place.kind === item.kind);
  const places = homes.flatMap((home) =>
    projects.flatMap((project): Place | [] => placeForProject(home, project) ?? []),
  );
  const chosen = places.map((place) => optionFor(workspace, place, all)).filter((option) => concerns(option, wanted));
  const reason = "the tool has no private config for one project; not written";
  const unserved = wanted.filter((tool) => projects.length > 0 && !chosen.some(({ serves }) => serves.includes(tool)));
  return {
    placements: placementsOf(request, chosen),
    losses: unserved.map((target) => ({ item: item.id, target, field: "projects", reason })),
  };
}
