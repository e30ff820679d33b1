import type { Slot } from "../../system/edit/parts.ts";
import { expand, type Place } from "../../targets/places.ts";
import type { Workspace } from "../workspace.ts";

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
export function wiresFor({ host, site }: Workspace, used: Iterable<Place>, all: string[]): Wire[] {
  return [...used].flatMap(({ readers }) =>
    readers.flatMap(({ tool, needs }): Wire | [] => {
      if (!needs || needs.ifHiding || !all.includes(tool.id)) return [];
      const { key, value, inList } = needs;
      const path = expand(host, tool, needs.path, site.root);
      if (!key) return importWire(path, String(value), tool.id);
      return { path, slot: inList ? { key, entry: { "": String(value) } } : { key }, value, targets: [tool.id] };
    }),
  );
}
