import {
  asLines,
  cut,
  endsLine,
  indentAt,
  insert,
  nextLine,
  skipSpaces,
  skipSpacesBack,
  type Span,
  type Splice,
  startsLine,
} from "./splice.ts";

/** A JSON object, TOML inline table or YAML flow map, or a list in brackets. Its span includes the braces. */
export interface Braces extends Span {
  members: readonly Span[];
}

export interface Layout {
  eol: string;
  unit: string;
  /** Between members that share a line: a space, or nothing in minified text. */
  space: string;
  /** Whether empty braces open up into several lines. */
  expand: boolean;
  /** The habit to follow where the braces have no member to show one. */
  trailingComma: boolean;
}

/** For the brackets of TOML and YAML, whose new members stay on one line unless the old ones do not. */
export const inlineLayout = (eol: string, unit = "  "): Layout => ({
  eol,
  unit,
  space: " ",
  expand: false,
  trailingComma: false,
});

interface Mark extends Span {
  kind: "comma" | "newline" | "comment";
}

/** Nothing between members is quoted, so one pattern serves all three formats. A lone CR ends a comment, but no line. */
const MARK = /[,\n]|(?:\/\/|#)[^\r\n]*(?:\r(?!\n))?|\/\*[^]*?\*\//g;

function marksIn(text: string, start: number, end: number): Mark[] {
  return [...text.slice(start, end).matchAll(MARK)].map(({ 0: mark, index }) => ({
    kind: mark === "," ? "comma" : mark === "\n" ? "newline" : "comment",
    start: start + index,
    end: start + index + mark.length,
  }));
}

function marksAfter(text: string, { start, end, members }: Braces, index: number): Mark[] {
  return marksIn(text, members[index]?.end ?? start + 1, members[index + 1]?.start ?? end - 1);
}

const commaAfter = (text: string, braces: Braces, index: number) =>
  marksAfter(text, braces, index).find((mark) => mark.kind === "comma");

export const hasTrailingComma = (text: string, braces: Braces) =>
  commaAfter(text, braces, braces.members.length - 1) !== undefined;

/** Spells the new members. `indent` is that of their lines, or undefined when they share a line. */
type Render = (indent?: string) => string[];

/** Adds members at the end, in such a way that `removeMembers` gives back the same bytes. */
export function addMembers(text: string, braces: Braces, layout: Layout, render: Render): Splice[] {
  const last = braces.members.at(-1);
  if (!last) return [fillEmpty(text, braces, layout, render)];

  const comma = commaAfter(text, braces, braces.members.length - 1);
  let at = (comma ?? last).end;
  for (const mark of marksIn(text, at, braces.end - 1)) {
    if (mark.kind !== "comment") break;
    at = mark.end;
  }
  const separator = comma ? [] : [insert(last.end, ",")];
  const ownLine = startsLine(text, last.start);
  // A line end after a CR would take it in.
  if ((!ownLine || text[at - 1] === "\r") && !endsLine(text, at)) {
    const members = punctuated(render(), layout.space, comma !== undefined);
    return [...separator, insert(at, members.join(""))];
  }
  const indent = ownLine ? indentAt(text, last.start) : indentAt(text, braces.start) + layout.unit;
  const lines = punctuated(render(indent), indent, comma !== undefined);
  if (endsLine(text, at)) return [...separator, insert(nextLine(text, at), asLines(lines, layout.eol))];
  return [...separator, insert(at, layout.eol + lines.join(layout.eol))];
}

/** As `addMembers`, for a list: brackets on one line have no space inside them. */
export function addItems(text: string, list: Braces, layout: Layout, render: Render): Splice[] {
  if (list.members.length > 0) return addMembers(text, list, layout, render);
  const joined: Render = (indent) => (indent === undefined ? [render().join(`,${layout.space}`)] : render(indent));
  return addMembers(text, list, { ...layout, space: "" }, joined);
}

export const punctuated = (members: readonly string[], lead: string, trailingComma: boolean) =>
  members.map((member, index) => lead + member + (trailingComma || index < members.length - 1 ? "," : ""));

function fillEmpty(text: string, braces: Braces, layout: Layout, render: Render): Splice {
  const { eol, space } = layout;
  const comment = marksAfter(text, braces, -1).findLast((mark) => mark.kind === "comment");
  const at = comment?.end ?? braces.start + 1;
  if (!endsLine(text, at) && (comment || !layout.expand)) {
    return insert(at, punctuated(render(), space, false).join("") + (comment ? "" : space));
  }
  const outer = indentAt(text, braces.start);
  const indent = outer + layout.unit;
  const lines = asLines(punctuated(render(indent), indent, layout.trailingComma), eol);
  if (!endsLine(text, at)) return insert(braces.end - 1, eol + lines + outer);
  // The empty line tells `emptied` that these braces were on separate lines before they had members.
  return insert(nextLine(text, at), (comment ? "" : eol) + lines);
}

/** The blank space that is left of braces, given what came before their first member and after their last. */
function emptied(head: string, tail: string): string {
  if (!head.includes("\n") || !tail.includes("\n")) return head === "" ? tail : tail.replace(/^ /, "");
  const blank = head.slice(0, head.lastIndexOf("\n") + 1) + tail.slice(tail.indexOf("\n") + 1);
  const wasOneLine = blank.indexOf("\n") === blank.lastIndexOf("\n");
  return wasOneLine ? blank.replace(/\r?\n.*/, "") : blank.replace(/\n\r?\n/, "\n");
}

/** Removes the flagged members with their commas. Comments between members stay. */
export function removeMembers(text: string, braces: Braces, removed: readonly boolean[]): Splice[] {
  const { members } = braces;
  const splices: Splice[] = [];
  const runs: (Span & { index: number })[] = [];
  for (const [index, member] of members.entries()) {
    if (!removed[index]) continue;
    const comma = commaAfter(text, braces, index);
    const end = comma?.start === skipSpaces(text, member.end) ? comma.end : member.end;
    if (comma && comma.end > end) splices.push(cut(comma.start, comma.end));
    const run = runs.at(-1);
    if (run && /^[ \t]*(\r?\n[ \t]*)?$/.test(text.slice(run.end, member.start))) run.end = end;
    else runs.push({ start: member.start, end, index });
  }
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return [];

  const lastKept = members.findLastIndex((_, index) => !removed[index]);
  const hasComment = (index: number) => marksAfter(text, braces, index).some((mark) => mark.kind === "comment");
  if (lastKept < 0 && !hasComment(-1) && !members.some((_, index) => hasComment(index))) {
    const [start, end] = [braces.start + 1, braces.end - 1];
    return [{ start, end, text: emptied(text.slice(start, first.start), text.slice(last.end, end).replace(",", "")) }];
  }
  const danglingComma = lastKept >= 0 && !hasTrailingComma(text, braces) && commaAfter(text, braces, lastKept);
  if (danglingComma) splices.push(cut(danglingComma.start, danglingComma.end));
  return [...splices, ...runs.map((run) => cutRun(text, braces, run, run.index))];
}

/** Cuts neighbouring members, from the one at `index` on, with the blank space that set them apart. */
function cutRun(text: string, braces: Braces, { start, end }: Span, index: number): Splice {
  const [before, after] = [skipSpacesBack(text, start), skipSpaces(text, end)];
  if (!startsLine(text, start)) {
    const makesWay = before === braces.start + 1 && !/[\r\n#]/.test(text.charAt(after));
    return makesWay ? cut(start, after) : cut(before, end);
  }
  if (endsLine(text, end)) return cut(before, nextLine(text, end));
  const previousEnd = before - (text[before - 2] === "\r" ? 2 : 1);
  const followsLineComment = marksAfter(text, braces, index - 1).some(
    (mark) => mark.kind === "comment" && mark.end === previousEnd && !text.startsWith("/*", mark.start),
  );
  return after === braces.end - 1 && !followsLineComment ? cut(previousEnd, end) : cut(start, after);
}

/** Members on one line, as in `{ a = 1, b = 2 }`. */
export const inBraces = (members: readonly string[], space = " ") =>
  members.length === 0 ? "{}" : `{${space}${members.join(`,${space}`)}${space}}`;
