import { clip } from "../system/text.ts";
import type { Terminal } from "./terminal.ts";

const EIGHTHS = " ▏▎▍▌▋▊▉";
const GAP = "  ";
const HEADINGS = { tokens: "TOKENS", window: "WINDOW", uncached: "NO CACHE", cached: "CACHED", uses: "USES" };

type Figure = keyof typeof HEADINGS;

export interface Line extends Partial<Record<Figure, string>> {
  name: string;
  /** From 0 to 1. */
  bar?: number;
  notes?: string;
  paint?: (text: string) => string;
}

/** The first that fits the terminal is taken. `name` is the least room that is worth keeping for a name. */
const LAYOUTS: { name: number; bar: number; without: Figure[] }[] = [
  { name: 40, bar: 16, without: [] },
  { name: 24, bar: 6, without: [] },
  { name: 24, bar: 6, without: ["window"] },
  { name: 16, bar: 0, without: ["window", "uncached"] },
  { name: 8, bar: 0, without: ["window", "uncached", "cached"] },
];
const LONGEST_NAME = 40;

function barOf(share: number, width: number): string {
  const eighths = share > 0 ? Math.max(1, Math.round(Math.min(share, 1) * width * 8)) : 0;
  return ("█".repeat(eighths >> 3) + EIGHTHS[eighths % 8]).trimEnd();
}

/** The table of a bill, at most `room` wide. A note for which there is no room gets its own line. */
export function fitted(terminal: Terminal, body: Line[], room: number): string[] {
  const { dim, cyan } = terminal.color;
  const lines: Line[] = [{ name: "ITEM", ...HEADINGS, paint: dim }, ...body];
  const widthOf = (key: Figure | "name") => lines.reduce((most, line) => Math.max(most, line[key]?.length ?? 0), 0);
  const filled = (Object.keys(HEADINGS) as Figure[]).filter((key) => body.some((line) => line[key] !== undefined));
  const longest = Math.min(widthOf("name"), terminal.flags.verbose ? Infinity : LONGEST_NAME);
  const layouts = LAYOUTS.map(({ name, bar, without }) => {
    const columns = filled.flatMap((key) => (without.includes(key) ? [] : { key, width: widthOf(key) }));
    const taken = columns.reduce((all, { width }) => all + GAP.length + width, GAP.length + (bar && GAP.length + bar));
    const nameWidth = Math.min(longest, Math.max(name, room - taken));
    return { bar, columns, nameWidth, width: taken + nameWidth };
  });
  const { bar, columns, nameWidth, width } = layouts.find((layout) => layout.width <= room) ?? layouts.at(-1)!;
  return lines.flatMap((line) => {
    const { name, notes, paint = String } = line;
    const [tokens, ...others] = columns.map((column) => (line[column.key] ?? "").padStart(column.width));
    const label = clip(name, nameWidth).padEnd(nameWidth);
    const drawn = barOf(line.bar ?? 0, bar);
    const bars = bar > 0 ? [(drawn && cyan(drawn)) + " ".repeat(bar - drawn.length)] : [];
    const cells = ["", label, tokens, ...bars, ...others].join(GAP);
    if (notes && width + GAP.length + notes.length <= room) return paint(cells) + GAP + dim(notes);
    return [paint(cells.trimEnd()), ...(notes ? [dim(`      ${notes}`)] : [])];
  });
}
