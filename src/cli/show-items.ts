import type { Listed } from "../hub/listing.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const SHORTEST_DESCRIPTION = 20;

/** As much of a description as fits on a line, after `used` columns. */
export function cutTo(terminal: Terminal, description: string, used: number): string {
  const room = terminal.flags.verbose ? Infinity : Math.max(SHORTEST_DESCRIPTION, terminal.width - used);
  const letters = Array.from(oneLine(description));
  return letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : letters.join("");
}

/** A line for each item, with as much of its description as fits. */
export function itemLines(terminal: Terminal, items: Listed[]): string[] {
  const names = table(
    items.map(({ kind, name, scope, enabled, expose, callable, team }) => [
      oneLine(`${kind}/${name}`),
      [scope, team && oneLine(`team ${team}`), callable && "callable", enabled ? expose : "off"]
        .filter(Boolean)
        .join(", "),
    ]),
  );
  const used = names.reduce((widest, name) => Math.max(widest, name.length), 0) + 2;
  return items.map(({ description }, index) => {
    const shown = cutTo(terminal, description, used);
    return shown ? names[index]!.padEnd(used) + terminal.color.dim(shown) : names[index]!;
  });
}
