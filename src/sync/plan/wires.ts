import { basename } from "node:path";
import { summaryOf } from "../../hub/prose.ts";
import { type Slot, slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { sameValue } from "../../system/values.ts";
import { expand, type Place } from "../../targets/places.ts";
import type { Workspace } from "../workspace.ts";
import type { Placement } from "./layout.ts";

/** An import line or a setting that lets a tool read a place. It belongs to no one item. */
export interface Wire {
  path: string;
  slot: Slot;
  value: unknown;
  targets: string[];
}

export function importWire(path: string, line: string, tool: string): Wire {
  const block = `import ${line.replace(/^@[./]*\//, "").replace("@", "")}`;
  return { path, slot: { block }, value: line, targets: [tool] };
}

/** What the tools among `all` need in order to read these places. */
export function wiresFor(workspace: Workspace, used: Iterable<Place>, all: string[]): Wire[] {
  return [...used].flatMap(({ readers }) =>
    readers.flatMap(({ tool, needs }): Wire | [] => {
      if (!needs || needs.ifHiding || !all.includes(tool.id)) return [];
      const { key, value, inList } = needs;
      const path = expand(workspace.host, tool, needs.path, workspace.site.root);
      if (!key) return importWire(path, String(value), tool.id);
      // A list of one may be written as that one value.
      if (inList && attempt([], path, () => workspace.file(path).get({ key })) === value) return [];
      return { path, slot: inList ? { key, entry: { "": String(value) } } : { key }, value, targets: [tool.id] };
    }),
  );
}

/** The entries that list these copies for their tools. An entry of that name that the user wrote is left to do so. */
export function listingsFor(workspace: Workspace, placements: Placement[]): Wire[] {
  return placements
    .filter(({ item }) => item.kind === "command")
    .flatMap(({ item, place, path: file, targets }) =>
      place.readers.flatMap(({ tool, listedIn }): Wire | [] => {
        if (!listedIn || item.kind !== "command" || !targets.includes(tool.id)) return [];
        const path = expand(workspace.host, tool, listedIn.path, workspace.site.root);
        const description = item.description || summaryOf(item.body, item.name);
        const value = listedIn.entry({ name: basename(file, place.ending), description, path: file });
        const slot = { key: listedIn.key, entry: { [listedIn.namedBy]: value[listedIn.namedBy]! } };
        const theirs =
          workspace.ledger.at(path, slotId(slot)).length === 0 &&
          attempt([], path, () => workspace.file(path).get(slot));
        return theirs && !sameValue(theirs, value) ? [] : { path, slot, value, targets: [tool.id] };
      }),
    );
}
