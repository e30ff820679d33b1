import { diffLines } from "diff";

export interface Line {
  number: number;
  text: string;
}

/** Unchanged lines have both sides. A change has what was removed beside what was added. */
export type Row = { before?: Line; after?: Line; isChange: boolean; skipped?: undefined } | { skipped: number };

const CONTEXT = 3;
/** Past this the search for the shortest diff is slow, and nobody reads the result line by line. */
const MOST_EDITS = 1000;

const linesOf = (text: string) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** `paired` puts a removed line in one row with the line that replaces it. */
export function diffRows(before: string, after: string, paired: boolean): Row[] {
  const parts = diffLines(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const numbers = { before: 0, after: 0 };
  const take = (side: "before" | "after", text: string) => ({ [side]: { number: ++numbers[side], text } });
  let removed: Row[] = [];
  return parts.flatMap((part, at): Row[] => {
    const lines = linesOf(part.value);
    if (part.removed) return (removed = lines.map((text) => ({ ...take("before", text), isChange: true })));
    const partners = paired ? removed : [];
    removed = [];
    if (part.added) {
      const added = lines.map((text) => ({ ...take("after", text), isChange: true }));
      partners.forEach((row, index) => Object.assign(row, added[index]));
      return added.slice(partners.length);
    }
    const same = lines.map((text) => ({ ...take("before", text), ...take("after", text), isChange: false }));
    const [head, tail] = [at === 0 ? 0 : CONTEXT, at === parts.length - 1 ? 0 : CONTEXT];
    const skipped = same.length - head - tail;
    return skipped < 2 ? same : [...same.slice(0, head), { skipped }, ...same.slice(same.length - tail)];
  });
}
