import { LoadoutError } from "../errors.ts";
import { lineEndOf, splitBom, tidy, withLineEnd } from "../text.ts";
import { beforeLastReturns } from "./splice.ts";

/** The id that stands for a document's unmarked text, where a block's id is expected. */
export const UNMARKED = "";

/** A line that only pulls in another context file. It is wiring between files, not part of either one's text. */
const IMPORT_LINE = /^@((?:\S*\/)?(?:AGENTS|CLAUDE|GEMINI|QWEN|copilot-instructions)\.md)[ \t]*$/;
const MARKER_LINE = /^[ \t]*<!-- loadout:(begin|end) (.+?) -->[ \t]*$/s;
const FENCE = /^[ \t]*(`{3,}(?=[^`]*$)|~{3,})/;

/** `text` never includes the line end that follows a block or an import. */
type Segment = { type: "text" | "import"; text: string } | { type: "block"; id: string; text: string; body: string };

export interface Markdown {
  /** Each block's body by id, and the unmarked text under `UNMARKED` if there is any. */
  parts: Map<string, string>;
  /** Paths that the unmarked text imports. */
  imports: string[];
}

// A body may itself show a marker. One more backslash keeps it text, and can be taken off again.
const escapeMarkers = (body: string) => body.replace(/^([ \t]*<!-- loadout\\*)(?=:)/gm, "$1\\");
const unescapeMarkers = (body: string) => body.replace(/^([ \t]*<!-- loadout\\*)\\(?=:)/gm, "$1");

/** The code fence that is open after this line. Tools follow no import inside one. */
function fenceAfter(line: string, open: string | undefined): string | undefined {
  const fence = FENCE.exec(line)?.[1];
  if (open === undefined) return fence;
  return fence?.startsWith(open) && line.trim() === fence ? undefined : open;
}

function split(source: string): Segment[] {
  const segments: Segment[] = [];
  const ids = new Set<string>();
  let textStart = 0;
  let open: { id: string; start: number; bodyStart: number; line: number } | undefined;
  let fence: string | undefined;
  let unmerged: number | undefined;
  let offset = 0;
  const fault = (message: string, line: number) =>
    new LoadoutError("invalid", message, { line, hint: "Mend or delete that marker. The file was not changed." });
  const push = (start: number, segment: Segment) => {
    segments.push({ type: "text", text: source.slice(textStart, start) }, segment);
    textStart = start + segment.text.length;
  };

  for (const [index, raw] of source.split("\n").entries()) {
    const line = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
    const [, edge, id = ""] = MARKER_LINE.exec(line) ?? [];
    if (edge === "begin") {
      if (open) break;
      if (ids.has(id)) throw fault(`the block ${id} appears twice`, index + 1);
      ids.add(id);
      open = { id, start: offset, bodyStart: offset + raw.length + 1, line: index + 1 };
    } else if (edge === "end") {
      if (open?.id !== id) throw fault(`the block ${id} ends here but never began`, index + 1);
      const body = unescapeMarkers(tidy(source.slice(open.bodyStart, offset)));
      push(open.start, { type: "block", id, body, text: source.slice(open.start, offset + line.length) });
      open = undefined;
    } else if (!open) {
      fence = fenceAfter(line, fence);
      if (!fence && line.startsWith("<<<<<<< ")) unmerged ??= index + 1;
      if (!fence && IMPORT_LINE.test(line)) push(offset, { type: "import", text: line });
    }
    offset += raw.length + 1;
  }
  if (unmerged && ids.size > 0) {
    const hint = "Keep both sides, delete git's marker lines, and sync again.";
    throw new LoadoutError("invalid", "a merge conflict starts here", { line: unmerged, hint });
  }
  if (open) throw fault(`the block ${open.id} begins here but never ends`, open.line);
  return [...segments, { type: "text", text: source.slice(textStart) }];
}

const proseIn = (segments: Segment[]) => segments.filter(({ type, text }) => type === "text" && text.trim() !== "");

export function readMarkdown(text: string): Markdown {
  const segments = split(splitBom(text)[1]);
  const parts = new Map<string, string>();
  const unmarked = proseIn(segments).map((segment) => tidy(segment.text));
  if (unmarked.length > 0) parts.set(UNMARKED, unescapeMarkers(unmarked.join("\n\n")));
  for (const segment of segments) if (segment.type === "block") parts.set(segment.id, segment.body);
  const imports = segments.filter(({ type }) => type === "import").map((line) => line.text.trim().slice(1));
  return { parts, imports };
}

/** What reading a part gives after `body` was written to it. */
export function asStored(id: string, body: string): string | undefined {
  return id === UNMARKED ? readMarkdown(escapeMarkers(tidy(body))).parts.get(UNMARKED) : tidy(body);
}

/** Sets or, with undefined, removes parts. Adding parts and removing them again restores the bytes. */
export function editMarkdown(text: string, edits: ReadonlyMap<string, string | undefined>): string {
  const [bom, whole] = splitBom(text);
  const end = lineEndOf(whole);
  const edit = (source: string) => {
    // Text and other segments alternate, and the list starts and ends with text, which may be empty.
    const segments = split(source);
    if (edits.has(UNMARKED))
      setUnmarked(segments, escapeMarkers(asStored(UNMARKED, edits.get(UNMARKED) ?? "") ?? ""), end);
    const isRemoved = (id: string) => edits.has(id) && edits.get(id) === undefined;
    return withoutBlocks(withBlocks(segments, edits, end), isRemoved, end)
      .map((segment) => segment.text)
      .join("");
  };
  return bom + beforeLastReturns(whole, edit);
}

/** Blocks stay in the order of their ids, so that the file does not depend on the order in which rules were added. */
function withBlocks(segments: Segment[], edits: ReadonlyMap<string, string | undefined>, end: string): Segment[] {
  const blockFor = (id: string, body = edits.get(id)!): Segment => {
    const marked = `<!-- loadout:begin ${id} -->\n${escapeMarkers(tidy(body))}\n<!-- loadout:end ${id} -->`;
    return { type: "block", id, body, text: withLineEnd(marked, end) };
  };
  const present = new Set([UNMARKED, ...segments.flatMap((segment) => (segment.type === "block" ? segment.id : []))]);
  const added = [...edits.keys()]
    .filter((id) => !present.has(id) && edits.get(id) !== undefined)
    .sort()
    .reverse();
  const result: Segment[] = [];
  for (const segment of segments) {
    const id = segment.type === "block" ? segment.id : UNMARKED;
    while (added.length > 0 && added.at(-1)! < id)
      result.push(blockFor(added.pop()!), { type: "text", text: end + end });
    result.push(id !== UNMARKED && edits.get(id) !== undefined ? blockFor(id) : segment);
  }
  for (const id of added.reverse()) {
    const last = result.at(-1)!;
    const isEmpty = result.length === 1 && last.text === "";
    // A file without a final newline stays without one. That is how removal knows to take both line ends back.
    const endsLine = isEmpty || last.text.endsWith("\n");
    if (!isEmpty) last.text += endsLine ? end : end + end;
    result.push(blockFor(id), { type: "text", text: endsLine ? end : "" });
  }
  return result;
}

function withoutBlocks(segments: Segment[], isRemoved: (id: string) => boolean, end: string): Segment[] {
  const result = [segments[0]!];
  for (let at = 1; at < segments.length; at += 2) {
    const [segment, after] = [segments[at]!, segments[at + 1]!];
    if (segment.type !== "block" || !isRemoved(segment.id)) result.push(segment, after);
    else result.push({ type: "text", text: closedUp(result.pop()!.text, after.text, at + 2 === segments.length, end) });
  }
  return result;
}

/** The text around a block that goes. */
function closedUp(before: string, after: string, isLast: boolean, end: string): string {
  const dropEnd = (text: string) => (text.endsWith(end) ? text.slice(0, -end.length) : text.replace(/\n$/, ""));
  if (isLast && after === "") return dropEnd(dropEnd(before));
  if (isLast && after.trim() === "" && /\n\r?\n$/.test(before)) return dropEnd(before) + after.replace(/^\r?\n/, "");
  return before + after.replace(/^(\r?\n){1,2}/, "");
}

/** Stretches of prose that the new text starts or ends with stay where they are, around the blocks between them. */
function setUnmarked(segments: Segment[], body: string, end: string): void {
  const prose = proseIn(segments);
  const first = segments[0]!;
  if (prose.length === 0) {
    if (body) first.text = withLineEnd(body, end) + end + (segments.length > 1 ? end : "") + first.text;
    return;
  }
  let rest = body;
  while (prose.length > 1) {
    const head = `${tidy(prose[0]!.text)}\n\n`;
    const tail = `\n\n${tidy(prose.at(-1)!.text)}`;
    if (rest.startsWith(head)) rest = rest.slice(prose.shift() && head.length);
    else if (rest.endsWith(tail)) rest = rest.slice(0, prose.pop() && -tail.length);
    else break;
  }
  for (const [index, segment] of prose.entries()) {
    const { text } = segment;
    const lead = text.slice(0, text.lastIndexOf("\n", text.length - text.trimStart().length) + 1);
    const trail = text.slice(text.trimEnd().length);
    if (index === 0 && rest) segment.text = lead + withLineEnd(rest, end) + trail;
    else if (segment !== first) segment.text = segment === segments.at(-1) ? end : lead;
    else segment.text = lead + trail.replace(segments.length > 1 ? /^(\r?\n){1,2}/ : /^\r?\n/, "");
  }
}
