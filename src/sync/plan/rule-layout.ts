import { dirname, join, relative } from "node:path";
import type { Defined } from "../../hub/items.ts";
import { activationOf } from "../../hub/prose.ts";
import { editMarkdown, UNMARKED } from "../../system/edit/markdown.ts";
import { attempt } from "../../system/errors.ts";
import { cached, sameValue } from "../../system/values.ts";
import { expand, type Place, type Reader } from "../../targets/places.ts";
import type { Workspace } from "../workspace.ts";
import { COST } from "./cover.ts";
import {
  displacing,
  type Document,
  importersOf,
  readDocuments,
  settingOf,
  sharedLines,
  TEXT_SLOT,
  textAfter,
} from "./documents.ts";
import {
  arrange,
  type Arrangement,
  concerns,
  type Layout,
  optionFor,
  type PlaceOption,
  type Placement,
  placementsOf,
  type Request,
  shortfalls,
} from "./layout.ts";
import { foreignCopyFinder } from "./presence.ts";
import { documentLosses, type Hidden, hiddenDocuments, hiddenLoss } from "./rule-losses.ts";
import { importWire, type Wire, wiresFor } from "./wires.ts";

/** How the tools that do not simply read a project's AGENTS.md stand to it. */
interface Reach {
  /** They read it because no file of their own hides it, so none may be made. */
  natively: string[];
  /** They get an import of it. */
  bridged: string[];
  cost: number;
}

type Rule = Request & { item: Defined };

class RuleLayout {
  readonly workspace: Workspace;
  readonly all: string[];
  readonly rules: Rule[];
  readonly documents: Document[];
  /** A project's AGENTS.md. */
  readonly shared: Document | undefined;
  readonly isForeign: ReturnType<typeof foreignCopyFinder>;
  /** Documents that are kept identical to `shared`, which is then the first of them. */
  readonly twins: Document[];

  constructor(workspace: Workspace, rules: Rule[], all: string[]) {
    this.workspace = workspace;
    this.all = all;
    this.rules = rules;
    this.documents = readDocuments(workspace);
    const { root } = workspace.site;
    this.shared = this.documents.find(({ place }) => root && place.spellings.includes(join(root, "AGENTS.md")));
    this.isForeign = foreignCopyFinder(workspace, all);
    this.twins = this.findTwins();
  }

  /**
   * Copilot CLI reads CLAUDE.md as well as AGENTS.md, and sends them once only if they are identical. So an adopted
   * context file that other tools need in AGENTS.md becomes its twin, and both get the same blocks.
   */
  findTwins(): Document[] {
    const { shared, all } = this;
    if (!shared) return [];
    const candidates = this.documents.filter((document) => {
      const both = all.filter((tool) => document.readers.includes(tool) && shared.readers.includes(tool));
      const isMerged = both.length > 0 && both.every((tool) => this.workspace.catalogue.byId(tool).mergesIdentical);
      return document !== shared && document.holder && document.imports.length === 0 && isMerged;
    });
    if (!shared.holder && (shared.text === undefined || this.workspace.ledger.at(shared.place.path, "#").length > 0)) {
      const needsShared = ({ holder, readers }: Document) => {
        const rule = this.rules.find(({ item }) => item.id === holder && activationOf(item.fields) === "always");
        const sharedReaders = all.filter((tool) => shared.readers.includes(tool));
        return (
          sharedReaders.every((tool) => rule?.wanted.includes(tool)) &&
          sharedReaders.some((tool) => !readers.includes(tool))
        );
      };
      shared.holder = candidates.find(needsShared)?.holder;
    }
    const twins = candidates.filter(({ holder }) => holder === shared.holder);
    return twins.length > 0 ? [shared, ...twins] : [];
  }

  /** The documents of its own that hide AGENTS.md from a tool, if that is how the tool reads it. */
  hiding(tool: string): Document[] | undefined {
    const fallback = this.shared?.place.readers.find((reader) => reader.tool.id === tool && reader.role === "fallback");
    return fallback && displacing(this.workspace, this.documents, fallback);
  }

  /** An import is better off in a file that no other target follows it from, and that is not someone's original. */
  bridgeFor(tool: string): Document | undefined {
    const own = this.documents.filter(
      ({ place, readers }) => readers.includes(tool) && place.readers.some((by) => by.tool.id === tool && by.bridge),
    );
    const isQuiet = (document: Document) =>
      importersOf(document).every((other) => other === tool || !this.all.includes(other));
    return own.find((document) => isQuiet(document) && !document.holder) ?? own.findLast(isQuiet) ?? own[0];
  }

  reaches(): Reach[] {
    const { shared } = this;
    let reaches: Reach[] = [{ natively: [], bridged: [], cost: 0 }];
    const readers = this.twins.length > 0 ? this.twins.flatMap((twin) => twin.readers) : (shared?.readers ?? []);
    for (const tool of this.all.filter((id) => shared && !readers.includes(id) && this.bridgeFor(id))) {
      const isNative = this.hiding(tool)?.every(({ isUsers }) => !isUsers);
      const repeatsText = this.documents.some(
        ({ text, readers: by }) =>
          !shared?.holder && text && shared?.text && by.includes(tool) && sharedLines(text, shared.text).length > 0,
      );
      // Claude Code does not follow an import from above the folder it was started in, so reading natively is better.
      const cost = repeatsText ? COST.leak : isNative ? COST.copy : 0.25;
      reaches = reaches.flatMap((reach) => [
        isNative ? { ...reach, natively: [...reach.natively, tool] } : reach,
        { ...reach, bridged: [...reach.bridged, tool], cost: reach.cost + cost },
      ]);
    }
    return reaches;
  }

  /** A list that the user already has under the key that a tool needs is theirs. */
  isSettable({ tool, needs }: Reader): boolean {
    const current = needs?.inList ? undefined : needs?.key && settingOf(this.workspace, tool, needs);
    return current === undefined || sameValue(current, needs?.value);
  }

  isUsable({ readers }: Place): boolean {
    return readers.every((reader) => reader.needs?.ifHiding || this.isSettable(reader));
  }

  optionsFor({ natively, bridged }: Reach): PlaceOption[] {
    const closed = natively.flatMap((tool) => this.hiding(tool) ?? []);
    return this.workspace.places.flatMap((place) => {
      if (place.kind !== "rule") return [];
      const option = optionFor(this.workspace, place, this.all);
      const document = this.documents.find((candidate) => candidate.place === place);
      if (!document) return [option];
      if (this.twins.indexOf(document) > 0) return [];
      const group = this.twins.includes(document) ? this.twins : [document];
      const reached = document === this.shared ? [...natively, ...bridged] : [];
      const readers = this.all.filter(
        (tool) => reached.includes(tool) || group.some((one) => one.readers.includes(tool)),
      );
      const isOpen = document === this.shared || (option.isOpen && !closed.includes(document) && this.isUsable(place));
      const cost = document === this.shared ? COST.copy - 1 : option.cost;
      return [{ places: group.map((one) => one.place), serves: readers, shows: readers, cost, isOpen }];
    });
  }

  holds(place: Place, rule: Defined): boolean {
    return this.documents.some((document) => document.place === place && document.holder === rule.id);
  }

  arrangeAll(reach: Reach): { reach: Reach; cost: number; arrangements: Arrangement[] } {
    const options = this.optionsFor(reach);
    const answers = new Map<string, Arrangement>();
    const arrangements = this.rules.map((rule) => {
      const { item, wanted, shape } = rule;
      const activation = activationOf(item.fields);
      const pinned = options.filter((option) => {
        const [place] = option.places as [Place];
        if (!place.dialect)
          return (
            activation === "always" && this.holds(place, item) && wanted.some((tool) => option.shows.includes(tool))
          );
        return this.isForeign(item, place) && concerns(option, wanted) && canHold(place, item);
      });
      const fitting = () =>
        options.filter(
          ({ places: [place] }) =>
            (shape ?? place!.shape) === place!.shape &&
            (place!.dialect?.offers?.(item.fields) ?? activation === "always"),
        );
      const question = `${activation} ${shape} ${wanted.join()} ${pinned.map((option) => options.indexOf(option)).join()}`;
      return cached(answers, question, () => arrange(this.workspace, rule, fitting(), pinned));
    });
    return { reach, arrangements, cost: arrangements.reduce((sum, { cost }) => sum + cost, reach.cost) };
  }

  wires(reach: Reach, used: Set<Place>): Wire[] {
    const { shared, workspace } = this;
    const bridges = reach.bridged.flatMap((tool) => {
      const from = this.bridgeFor(tool)?.place;
      const hidesText = shared?.text !== undefined && this.hiding(tool)?.some(({ place }) => used.has(place));
      if (!from || !shared || !(used.has(shared.place) || hidesText)) return [];
      return [importWire(from.path, `@${relative(dirname(from.path), shared.place.path).replaceAll("\\", "/")}`, tool)];
    });
    return [...bridges, ...wiresFor(workspace, used, this.all)];
  }

  /** The setting that keeps a hidden document in a tool's view, if it can be written. */
  keeperOf({ reader: { tool }, cause }: Hidden): Wire | undefined {
    const reader = cause.place.readers.find((candidate) => candidate.tool === tool);
    if (!reader?.needs?.ifHiding || !this.isSettable(reader)) return undefined;
    const { host, site, disk } = this.workspace;
    const { key, value } = reader.needs;
    const path = expand(host, tool, reader.needs.path, site.root);
    // A .jsonc beside it is the user's real config, and wins over this one.
    return disk.has(`${path}c`) ? undefined : { path, slot: { key }, value, targets: [tool.id] };
  }

  /** A new twin starts as the very bytes of the file that it is to match, less its blocks. */
  seedFor(place: Place): string | undefined {
    const model = this.twins[0]?.place === place ? this.twins[1] : undefined;
    const file = model && this.workspace.file(model.place.path);
    if (file?.text === undefined) return undefined;
    const blocks = [...file.markdown().parts.keys()].filter((id) => id !== UNMARKED);
    return editMarkdown(file.text, new Map(blocks.map((id) => [id, undefined])));
  }

  /** A document as this sync will leave it. Empty if it cannot be read. */
  textOf(place: Place, placements: Placement[], wires: Wire[]): string {
    const bodies = placements.map(({ path, slot, item }) => ({ path, slot, value: (item as Defined).body }));
    const here = [...bodies, ...wires].filter(({ path }) => place.spellings.includes(path));
    const parts = new Map(here.map(({ slot, value }) => [slot.block ?? UNMARKED, String(value)]));
    return attempt([], place.path, () => textAfter(this.workspace, place, parts, this.seedFor(place))) ?? "";
  }
}

export const canHold = (place: Place, rule: Defined) =>
  place.dialect
    ? place.dialect.render(rule, { name: rule.name, own: {} }).native !== undefined
    : activationOf(rule.fields) === "always";

export function layOutRules(workspace: Workspace, requests: Request[], all: string[]): Layout & { wires: Wire[] } {
  if (requests.length === 0) return { placements: [], losses: [], wires: [] };
  const layout = new RuleLayout(workspace, requests as Rule[], all);
  const tried = layout.reaches().map((reach) => layout.arrangeAll(reach));
  const { reach, arrangements } = tried.reduce((best, next) => (next.cost < best.cost ? next : best));

  const placements = layout.rules.flatMap((rule, index) =>
    placementsOf(rule, arrangements[index]!.chosen).map((placement) => {
      const slot = layout.holds(placement.place, rule.item) ? TEXT_SLOT : placement.slot;
      return { ...placement, slot, seed: layout.seedFor(placement.place) };
    }),
  );
  const losses = layout.rules.flatMap((rule, index) =>
    shortfalls(workspace, rule, arrangements[index]!.chosen).map((lack) => ({ item: rule.item.id, ...lack })),
  );
  const wires = layout.wires(reach, new Set(placements.map(({ place }) => place)));
  const { documents, twins, shared } = layout;
  for (const hidden of hiddenDocuments(workspace, documents, placements)) {
    const keeper = layout.keeperOf(hidden);
    if (keeper) wires.push(keeper);
    else losses.push(hiddenLoss(hidden));
  }
  const outcome = { documents, twins, shared, textOf: (place: Place) => layout.textOf(place, placements, wires) };
  return { placements, wires, losses: [...losses, ...documentLosses(workspace, outcome, placements, reach.bridged)] };
}
