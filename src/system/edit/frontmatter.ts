import { LoadoutError } from "../errors.ts";
import { lineAt, lineEndOf, splitBom, tidy, withLineEnd } from "../text.ts";
import { defined, type Fields, sameValue, unique, valueAt } from "../values.ts";
import { editConfig, type KeyEdit, lineOfKey } from "./config.ts";
import { refuseBareReturns } from "./mishaps.ts";
import { readYaml, stringifyYaml } from "./yaml.ts";

/** A header and the prose under it. */
export interface Page {
  fields: Fields;
  body: string;
}

const OPENING = /^\s*---[ \t]*\r?\n/;

function split(text: string): { opening: string; header: string; closing: string; body: string } {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return { opening: "", header: "", closing: "", body: text };
  const rest = text.slice(opening.length);
  const closing = /^---[ \t]*(?:\r?\n|$(?![^]))/m.exec(rest);
  if (!closing) {
    throw new LoadoutError("invalid", "the frontmatter that opens here is never closed", {
      line: lineAt(opening, opening.length) - 1,
      hint: "Add a line of --- after it.",
    });
  }
  const body = rest.slice(closing.index + closing[0].length);
  return { opening, header: rest.slice(0, closing.index), closing: closing[0], body };
}

export function readPage(text: string): Page & { repairs: { line: number; cause: string }[] } {
  refuseBareReturns(text);
  const { opening, header, body } = split(splitBom(text)[1]);
  const linesAbove = lineAt(opening, opening.length) - 1;
  try {
    const { value, repairs } = readYaml(header);
    return { fields: value, body: tidy(body), repairs: repairs.map((at) => ({ ...at, line: at.line + linesAbove })) };
  } catch (error) {
    if (error instanceof LoadoutError && error.details.line) error.details.line += linesAbove;
    throw error;
  }
}

export function writePage({ fields, body }: Page): string {
  const header = stringifyYaml(defined(fields));
  const text = body === "" ? "" : `${body}\n`;
  // Prose that starts with a rule would be read as a header, unless one stands before it.
  return header === "" && !OPENING.test(text) ? text : `---\n${header}---\n${text && `\n${text}`}`;
}

/** Changes keys and the body of an existing file, and keeps its comments, order, BOM and line ends. */
export function editPage(text: string, edits: readonly KeyEdit[], body?: string): string {
  const [bom, source] = splitBom(text);
  const end = lineEndOf(source);
  const old = split(source);
  let prose = old.body;
  if (body !== undefined && body !== tidy(prose)) {
    const lead = prose.slice(0, prose.lastIndexOf("\n", prose.length - prose.trimStart().length) + 1);
    prose = lead + withLineEnd(body, end) + (prose.trim() === "" ? end : prose.slice(prose.trimEnd().length));
  }
  const edited = editConfig("yaml", old.header, edits);
  const header = old.header === "" ? withLineEnd(edited, end) : edited;
  if (old.opening === "" && header === "" && !OPENING.test(prose)) return bom + prose;
  const closing = old.closing.endsWith("\n") || (old.closing && prose === "") ? old.closing : `---${end}`;
  return bom + (old.opening || `---${end}`) + header + closing + prose;
}

/** Changes the header as text, for a header that is not quite YAML. */
export function mapHeader(text: string, change: (header: string) => string): string {
  const [bom, source] = splitBom(text);
  const { opening, header, closing, body } = split(source);
  return bom + opening + change(header) + closing + body;
}

/** The edits that turn one header into another. */
export function editsBetween(before: Fields, after: Fields): KeyEdit[] {
  return unique([...Object.keys(before), ...Object.keys(after)])
    .filter((key) => !sameValue(valueAt(before, [key]), valueAt(after, [key])))
    .map((key) => ({ path: [key], value: valueAt(after, [key]) }));
}

export function lineInHeader(text: string, keyPath: readonly (string | number)[]): number | undefined {
  const { opening, header } = split(splitBom(text)[1]);
  const line = lineOfKey("yaml", header, keyPath);
  return line && line + lineAt(opening, opening.length) - 1;
}

/** Changes that one word, if the frontmatter's `name` is `from`. */
export const renamePage = (source: string, from: string, to: string) =>
  mapHeader(source, (header) =>
    header.replace(/^(name:\s+["']?)([^\s"']+)(?=["']?[ \t]*(?:#.*)?$)/im, (whole, key: string, name: string) =>
      name === from ? key + to : whole,
    ),
  );
