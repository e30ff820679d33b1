import { asToolId, type ToolNames } from "../hub/tool-rows.ts";
import { TOOLS } from "./rows/index.ts";
import type { Tool } from "./tool.ts";

export { TOOLS };

/** The tools that one hub knows: the built-in ones, and those that its `loadout.yaml` adds or corrects. */
export class Catalogue implements ToolNames {
  readonly tools: Tool[];
  readonly ids: string[];
  readonly #byId: Map<string, Tool>;

  /** Of two rows with one id the later counts, in the position of the earlier. */
  constructor(tools: Tool[]) {
    this.#byId = new Map(tools.map((tool) => [tool.id, tool]));
    this.tools = [...this.#byId.values()];
    this.ids = [...this.#byId.keys()];
  }

  resolve(name: string): string | undefined {
    const typed = asToolId(name);
    return this.#byId.has(typed) ? typed : this.tools.find(({ aliases }) => aliases.includes(typed))?.id;
  }

  byId(id: string): Tool {
    return this.#byId.get(id)!;
  }

  /** Known ids, once each and in the catalogue's order. */
  inOrder(ids: Iterable<string>): string[] {
    const wanted = new Set(ids);
    return this.ids.filter((id) => wanted.has(id));
  }
}

export const BUILT_IN = new Catalogue(TOOLS);

/** For display. A tool that a hub adds goes by its id. */
export const toolName = (id: string) => (BUILT_IN.ids.includes(id) ? BUILT_IN.byId(id).name : id);

/** For display: the catalogue's order, with the tools that a hub adds last. */
export function inDisplayOrder(ids: string[]): string[] {
  return [...new Set([...BUILT_IN.inOrder(ids), ...ids])];
}
