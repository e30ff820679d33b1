import { basename, dirname, join } from "node:path";
import { attempt } from "../../system/errors.ts";
import { cached, groupBy } from "../../system/values.ts";
import { expand, type Place, type Reader } from "../../targets/places.ts";
import type { Loss } from "../report.ts";
import type { Workspace } from "../workspace.ts";
import { displacing, type Document, importersOf, namesInSetting, settingOf } from "./documents.ts";
import { placeName, type Placement } from "./layout.ts";

interface Documents {
  documents: Document[];
  twins: Document[];
  shared: Document | undefined;
  /** A document as this sync will leave it. */
  textOf: (place: Place) => string;
}

/** Why a tool that should read a document gets its rules never, in part, or twice. */
function faultsOf(
  workspace: Workspace,
  { documents, twins, shared, textOf }: Documents,
  document: Document,
  tool: string,
  bridged: string[],
) {
  const { place } = document;
  const name = basename(place.path);
  const row = workspace.catalogue.byId(tool);
  const reader = place.readers.find((candidate) => candidate.tool === row);
  const importers = documents.filter((other) => other.imports.includes(document) && importersOf(other).includes(tool));
  const faults: string[] = [];

  const isFallback = reader?.role === "fallback";
  const hider = reader?.hiddenBy && settingOf(workspace, row, { path: reader.hiddenBy });
  const isReachedAnyway =
    isFallback &&
    (bridged.includes(tool) ||
      document.readers.includes(tool) ||
      twins.length > 0 ||
      String(hider).includes(`@${name}`));
  if (typeof hider === "string" && !isReachedAnyway) {
    const remedy = isFallback ? `add the line @${name} to it` : "move its text into the hub and delete it";
    faults.push(`${basename(reader?.hiddenBy ?? "")} hides ${name} from the tool; ${remedy}`);
  }
  const isFile = (path: string) =>
    attempt([], path, () => workspace.disk.stat(expand(workspace.host, row, path, workspace.site.root))?.isFile());
  const preferred = reader?.yieldsTo?.find(isFile);
  if (preferred)
    faults.push(`the tool reads ${preferred} in place of ${name}; move its text into the hub and delete it`);
  if (reader?.maxBytes && Buffer.byteLength(textOf(place)) > reader.maxBytes) {
    faults.push(`the tool reads only the first ${reader.maxBytes} bytes of ${name}, which is longer`);
  }
  if (row.mergesIdentical && reader && !isFallback && importers.length > 0) {
    faults.push(
      `the tool reads ${name} and also its import in ${basename(importers[0]!.place.path)}, so it sees it twice`,
    );
  }
  if (row.mergesIdentical && twins[0] === document && new Set(twins.map((twin) => textOf(twin.place))).size > 1) {
    const names = twins.map((twin) => placeName(twin.place)).join(" and ");
    faults.push(`the tool reads ${names}, and sees it twice until they are identical to the byte`);
  }
  if (
    document === shared &&
    bridged.includes(tool) &&
    namesInSetting(workspace, row, row.contextSetting?.user)?.includes(name)
  ) {
    const isOverridden = namesInSetting(workspace, row, row.contextSetting?.project);
    if (!isOverridden)
      faults.push(`your own settings list ${name} and the project imports it, so the tool sees it twice`);
  }
  return faults;
}

/** A document that a tool reads today only for want of a file that this layout makes. */
export interface Hidden {
  place: Place;
  reader: Reader;
  cause: Placement;
}

export function hiddenDocuments(workspace: Workspace, documents: Document[], placements: Placement[]): Hidden[] {
  return documents.flatMap(({ place, text, holder }) =>
    place.readers.flatMap((reader) => {
      if (reader.role !== "fallback" || text === undefined) return [];
      const hiders = displacing(workspace, documents, reader);
      const mine = placements.filter(({ targets }) => targets.includes(reader.tool.id));
      const cause = mine.find((placement) =>
        hiders.some((hider) => hider.place === placement.place && hider.text === undefined),
      );
      const isCarried = mine.some((placement) => placement.place === place) || holder !== undefined || reader.hiddenBy;
      return cause && !isCarried ? [{ place, reader, cause }] : [];
    }),
  );
}

export function hiddenLoss({ place, reader, cause }: Hidden): Loss {
  const reason = `${basename(cause.path)} hides ${placeName(place)} from the tool; \`loadout adopt\` carries its text over`;
  return { item: cause.item.id, target: reader.tool.id, field: "hidden", reason };
}

export function documentLosses(
  workspace: Workspace,
  layout: Documents,
  placements: Placement[],
  bridged: string[],
): Loss[] {
  const losses: Loss[] = [];
  for (const [place, here] of groupBy(placements, (placement) => placement.place)) {
    const document = layout.documents.find((candidate) => candidate.place === place);
    if (!document) continue;
    const bodies = here.map(({ item }) => (item.kind === "skill" ? "" : item.body));
    const faults = new Map<string, string[]>();
    for (const [index, { item, targets }] of here.entries()) {
      for (const target of targets) {
        for (const reason of cached(faults, target, () => faultsOf(workspace, layout, document, target, bridged)))
          losses.push({ item: item.id, target, field: "delivery", reason });
        const row = workspace.catalogue.byId(target);
        const follows = [row.user, row.project].some(({ rule }) =>
          rule?.some((at) => typeof at !== "string" && at.bridge),
        );
        const isImporter = follows || importersOf(document).includes(target);
        for (const [, file = ""] of bodies[index]!.matchAll(/^@(\S{1,500}\.\w{1,10})[ \t]*$/gm)) {
          const isLost = /^[^~/]/.test(file) && !workspace.disk.has(join(dirname(place.path), file));
          const reason = isImporter
            ? `it imports ${file}, which is not beside the tool's file; write its path from ~`
            : "the tool does not follow @file imports";
          if (!isImporter || (isLost && !workspace.site.root))
            losses.push({ item: item.id, target, field: "body", reason });
        }
      }
    }
  }
  return losses;
}

/** A file that one of ours stops a tool from reading, where it has content that the hub does not carry. */
export function hidingLosses(workspace: Workspace, placements: Placement[]): Loss[] {
  return [...groupBy(placements, ({ place }) => place)].flatMap(([place, [first, ...more]]) =>
    place.readers.flatMap(({ tool, hides }) => {
      const hidden = hides && settingOf(workspace, tool, hides);
      const carried = [first!, ...more].map(({ item }) => item.name);
      const isLost =
        typeof hidden === "string"
          ? hidden.trim() !== ""
          : Object.keys(hidden ?? {}).some((name) => !carried.includes(name));
      if (!hides || !isLost) return [];
      const what = [basename(expand(workspace.host, tool, hides.path)), ...(hides.key ?? [])].join(": ");
      return [
        {
          item: first!.item.id,
          target: tool.id,
          field: "hidden",
          reason: `${placeName(place)} hides ${what} from the tool`,
        },
      ];
    }),
  );
}
