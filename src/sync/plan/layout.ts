import { type Item, type Kind, NOUNS } from "../../hub/items.ts";
import { activationOf } from "../../hub/prose.ts";
import type { Slot } from "../../system/edit/parts.ts";
import { unique } from "../../system/values.ts";
import { addressIn, isGoodFor, ownersOf, type Place, type Reader } from "../../targets/places.ts";
import type { Tool } from "../../targets/tool.ts";
import type { Loss } from "../report.ts";
import type { Workspace } from "../workspace.ts";
import { cheapestCover, COST, type Option } from "./cover.ts";

/** An item that is switched on, and the tools that should have it. */
export interface Request {
  item: Item;
  wanted: string[];
  /** For a rule that stands in for a skill: the only sort of place that it may go to. */
  shape?: Place["shape"];
}

export interface Placement {
  item: Item;
  place: Place;
  path: string;
  slot: Slot;
  targets: string[];
  /** The text that the file starts from, if it has to be made. */
  seed?: string;
}

export interface Layout {
  placements: Placement[];
  losses: Loss[];
}

/** More than one place only for documents that are kept identical. */
export interface PlaceOption extends Option {
  places: Place[];
  /** Whether new copies may go there. */
  isOpen: boolean;
}

export interface Arrangement {
  chosen: PlaceOption[];
  cost: number;
}

export function optionFor({ disk }: Workspace, place: Place, all: string[], isNested = false): PlaceOption {
  const readers = place.readers.filter(({ tool, deep }) => all.includes(tool.id) && (deep || !isNested));
  const ids = (list: Reader[]) => unique(list.map(({ tool }) => tool.id));
  const makers = place.readers.filter(({ role }) => !role);
  const isOpen =
    makers.length === 0
      ? place.readers.some(isGoodFor)
      : makers.some(({ use }) => use !== "never" && (use !== "ifPresent" || disk.has(place.path)));
  const rank = Math.min(...place.readers.filter(isGoodFor).map((reader) => reader.rank), 9);
  const isLastResort = makers.some(({ use }) => use === "lastResort");
  return {
    places: [place],
    serves: ids(readers.filter(isGoodFor)),
    shows: ids(readers.filter(({ role }) => role !== "fallback")),
    cost: COST.copy + rank + (isLastResort ? COST.copy : 0),
    isOpen,
  };
}

function repeats(tool: Tool, kind: Kind, chosen: PlaceOption[]): "twice" | "maybe" | undefined {
  if (kind === "skill") return tool.repeatsSkills;
  const isBeside = ({ places }: PlaceOption) =>
    places[0]!.readers.some((by) => by.tool === tool && by.role === "beside");
  return kind === "rule" ? "twice" : chosen.some(isBeside) ? "maybe" : undefined;
}

/** Picks the fewest copies that let each wanted tool see the item once. */
export function arrange(
  { catalogue }: Workspace,
  { item, wanted }: Request,
  options: PlaceOption[],
  pinned: PlaceOption[],
): Arrangement {
  const origins = pinned.flatMap(({ places }) => places.flatMap(ownersOf));
  const repeatCost = (tool: string) => {
    const repeat = repeats(catalogue.byId(tool), item.kind, []);
    // The tool that an item came from gets no second copy, even if it would list only one.
    if (repeat === "twice" || (item.kind === "skill" && origins.includes(tool))) return COST.duplicate;
    return repeat ? COST.possibleDuplicate : 0;
  };
  // A rule for Copilot alone belongs in its own folder, even though it would read GEMINI.md.
  const isOthers = ({ places }: PlaceOption) => {
    const owners = ownersOf(places[0]!);
    return owners.length > 0 && !owners.some((tool) => wanted.includes(tool));
  };
  const open = options
    .filter((option) => option.isOpen && !pinned.includes(option))
    .map((option) => (isOthers(option) ? { ...option, cost: option.cost + COST.othersPlace } : option));
  return cheapestCover(open, pinned, { wanted, repeatCost });
}

export const placeName = (place: Place) =>
  place.readers[0]!.path.replace(/^\$ROOT/, () => place.readers[0]!.tool.root ?? "~").replace(/\/\*.*/, "");

function whyUnserved(item: Item, tool: string, workspace: Workspace): Omit<Loss, "item" | "target"> {
  const { scope } = workspace.site;
  if (item.kind === "rule" && workspace.catalogue.byId(tool)[scope].rule) {
    const activation = activationOf(item.fields);
    const when = activation === "globs" ? "by path" : "on request";
    if (activation !== "always")
      return { field: "activation", reason: `the tool has no rules that load ${when}; not written` };
  }
  return { field: item.kind, reason: `the tool has no ${scope}-level ${NOUNS[item.kind]}s; not written` };
}

/** What does not hold about an arrangement: the same for every item that shares it. */
export function shortfalls(
  workspace: Workspace,
  { item, wanted }: Request,
  chosen: PlaceOption[],
): Omit<Loss, "item">[] {
  return unique([...wanted, ...chosen.flatMap(({ shows }) => shows)]).flatMap((target) => {
    const seen = chosen.filter(({ shows }) => shows.includes(target));
    const where = seen.map(({ places }) => placeName(places[0]!)).join(" and ");
    if (!wanted.includes(target)) {
      const isStandIn = item.kind === "rule" && !item.id.startsWith("rule/");
      const reason = isStandIn
        ? `a tool without skills gets it through ${where}, which this tool reads too`
        : `not meant for this tool, but it reads ${where} too`;
      return [{ target, field: "targets", reason }];
    }
    if (!chosen.some(({ serves }) => serves.includes(target)))
      return [{ target, ...whyUnserved(item, target, workspace) }];
    const repeat = seen.length > 1 && repeats(workspace.catalogue.byId(target), item.kind, seen);
    const verb = repeat === "twice" ? "sees it twice" : "may list it twice";
    return repeat ? [{ target, field: "duplicate", reason: `the tool ${verb}: it reads ${where}` }] : [];
  });
}

export function placementsOf({ item, wanted }: Request, chosen: PlaceOption[]): Placement[] {
  return chosen.flatMap(({ places, serves }) =>
    places.map((place) => {
      // A copy that serves nobody is an original that its tool no longer prefers, and is still kept up to date.
      const readers = serves.length > 0 ? serves : place.readers.map(({ tool }) => tool.id);
      return { item, place, ...addressIn(place, item.name), targets: wanted.filter((tool) => readers.includes(tool)) };
    }),
  );
}

/** Whether a copy that is already in this place concerns any of the wanted tools. */
export const concerns = ({ places }: PlaceOption, wanted: string[]) =>
  places[0]!.readers.some(({ tool, role }) => wanted.includes(tool.id) && role !== "shadowed" && role !== "beside");
