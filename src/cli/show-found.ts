import type { Found } from "../library/search/search.ts";
import { itemLines } from "./show-items.ts";
import type { OutputFlags, Terminal } from "./terminal.ts";

const MOST_SHOWN = 20;

export const defaultLimit = ({ json, verbose }: OutputFlags) => (json || verbose ? Infinity : MOST_SHOWN);

export function showFound(terminal: Terminal, { items, hasMore }: Found): void {
  if (terminal.flags.json) return terminal.json(items);
  const more = hasMore ? [terminal.color.dim("and more; --limit or --verbose shows them")] : [];
  const none = "Nothing in the hub matches. `loadout search --remote` looks further.";
  terminal.print(items.length > 0 ? [...itemLines(terminal, items), ...more] : [none]);
}
