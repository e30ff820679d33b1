import { basename, dirname } from "node:path";
import { GATEWAY } from "../../hub/exposure.ts";
import { gatewayName, gatewayPrefix } from "../../hub/gateway-names.ts";
import type { Held, HeldServer } from "../bill/types.ts";
import type { Named } from "./history.ts";

export interface Found {
  item: string;
  /** As its server names it. None where the server no longer lists it, or only a resource was read. */
  tool?: string;
}

/** Each client joins and cleans names in its own way, so only their letters and digits are compared. */
const plain = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_");

/** Qwen Code ends a name that it had to clean or cut with a hash. */
const HASHED = /^(.+)_[a-z0-9]{7}$/;
const SHORTEST_CUT = 55;

/** Finds the item behind a name in a transcript. */
export class Names {
  readonly #entries = new Map<string, string>();
  readonly #tools = new Map<string, Found>();
  /** By what the names of a server's tools start with. */
  readonly #servers = new Map<string, string>();

  constructor(items: Held[]) {
    // A name that is an item's own wins over one that another item is merely known by.
    for (const held of items) {
      if (held.kind === "mcp") this.#addServer(held);
      else if (held.kind === "skill") this.#entries.set(`entry ${plain(basename(dirname(held.path)))}`, held.id);
    }
    for (const kind of ["command", "skill", "agent"]) {
      for (const held of items) {
        if (held.kind !== kind || !("listedAs" in held)) continue;
        const sort = kind === "agent" ? "agent" : "entry";
        for (const name of [held.name, held.listedAs]) this.#entries.set(`${sort} ${plain(name)}`, held.id);
      }
    }
  }

  #addServer({ id, name, plugin, listing }: HeldServer): void {
    const own = [name, ...(plugin ? [`plugin_${name}`, name.slice(name.indexOf(":") + 1)] : [])];
    const prefixes = own.map((one) => `${one}_`);
    // A plugin's server may go by its bare name, unless another server has that.
    const free = prefixes.filter((prefix) => !plugin || !this.#servers.has(plain(prefix)));
    for (const prefix of [...free, `${GATEWAY}_${gatewayPrefix(name)}`]) this.#servers.set(plain(prefix), id);
    for (const { name: tool } of listing?.tools ?? []) {
      for (const full of [...free.map((prefix) => prefix + tool), `${GATEWAY}_${gatewayName(name, tool)}`])
        this.#tools.set(plain(full), { item: id, tool });
    }
  }

  #findTool(words: string): Found | undefined {
    const exact = this.#tools.get(words);
    if (exact) return exact;
    const stem = HASHED.exec(words)?.[1];
    const isCut = words.length >= SHORTEST_CUT;
    const begun = stem && [...this.#tools].find(([full]) => (isCut ? full.startsWith(stem) : full === stem));
    if (begun) return begun[1];
    for (let end = words.lastIndexOf("_"); end > 0; end = words.lastIndexOf("_", end - 1)) {
      const item = this.#servers.get(words.slice(0, end + 1));
      if (item) return { item };
    }
    return undefined;
  }

  find({ kind, name }: Named): Found | undefined {
    // OpenCode adds no prefix, and a server's own name may start with `mcp-`.
    if (kind === "tool") return this.#findTool(plain(name).replace(/^mcp_/, "")) ?? this.#findTool(plain(name));
    const item = this.#entries.get(`${kind} ${plain(name)}`);
    return item ? { item } : undefined;
  }
}
