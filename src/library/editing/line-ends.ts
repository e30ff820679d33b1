import { diffArrays } from "diff";
import { lineEndOf, splitBom, withLineEnd } from "../../system/text.ts";

const MOST_EDITS = 2000;

/** As an editor holds it. */
export const plainLines = (text: string) => withLineEnd(splitBom(text)[1], "\n");

/** Gives an editor's text the file's BOM and line ends. Each unchanged line keeps its own, in case they are mixed. */
export function inLayoutOf(original: string, edited: string): string {
  const [bom, rest] = splitBom(original);
  const [end, text] = [lineEndOf(rest), splitBom(edited)[1]];
  if (!rest.includes("\r")) return bom + withLineEnd(text, end);
  const linesOf = (whole: string) => whole.split(/(?<=\n)/);
  const stored = linesOf(rest);
  const parts = diffArrays(linesOf(plainLines(original)), linesOf(text), { maxEditLength: MOST_EDITS });
  let at = 0;
  const pieces = parts?.map(({ value, added, removed }) => {
    if (added) return withLineEnd(value.join(""), end);
    const same = stored.slice(at, (at += value.length));
    return removed ? "" : same.join("");
  });
  return bom + (pieces?.join("") ?? withLineEnd(text, end));
}
