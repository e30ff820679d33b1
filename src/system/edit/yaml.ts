import { isAlias, isCollection, isMap, isSeq, type Pair, type ParsedNode, type YAMLMap } from "yaml";
import { lineEndOf } from "../text.ts";
import { addMembers, type Braces, inlineLayout, removeMembers } from "./braces.ts";
import { additions, type Changes } from "./changes.ts";
import {
  applySplices,
  asLines,
  cut,
  cutStatement,
  indentAt,
  insert,
  lineStart,
  matchAt,
  nextLine,
  skipSpaces,
  type Span,
  type Splice,
  withFinalNewline,
} from "./splice.ts";
import { type Syntax, unsafeLayout } from "./syntax.ts";
import { isBlank, loadYaml, nameOf } from "./yaml-read.ts";
import { blockPairs, blockValue, flowPair, flowValue, type YamlStyle } from "./yaml-values.ts";

export { readYaml } from "./yaml-read.ts";
export { stringifyYaml } from "./yaml-values.ts";

export type Entry = Pair<ParsedNode, ParsedNode | null>;
type Style = YamlStyle & { eol: string };

function offsetOf(text: string, path: readonly (string | number)[]): number | undefined {
  let node: ParsedNode | null | undefined = loadYaml(text).root;
  let offset: number | undefined;
  for (const name of path) {
    const entry: Entry | undefined = isMap(node) ? node.items.find(({ key }) => nameOf(key) === `${name}`) : undefined;
    node = isSeq(node) ? node.items[Number(name)] : entry?.value;
    offset = (entry?.key ?? node)?.range[0] ?? offset;
  }
  return offset;
}

const isBlock = (node: ParsedNode | null) => isCollection(node) && !node.flow;
const colonEnd = (text: string, { key }: Entry) => key.range[1] + (matchAt(/\s*:/y, text, key.range[1]) ?? "").length;

/** Just past the last character of a value. The library's ranges can run on over line ends and comments. */
export function nodeEnd(text: string, node: ParsedNode): number {
  const lastEntry = isMap(node) && !node.flow && node.items.at(-1);
  if (lastEntry) return entryEnd(text, lastEntry);
  const lastItem = isSeq(node) && !node.flow && node.items.at(-1);
  if (lastItem) return nodeEnd(text, lastItem);
  const end = node.range[1];
  return text[end - 1] === "\n" ? end - (text[end - 2] === "\r" ? 2 : 1) : end;
}

function entryEnd(text: string, entry: Entry): number {
  const { value } = entry;
  return value && (!isBlank(value) || value.anchor || value.tag) ? nodeEnd(text, value) : colonEnd(text, entry);
}

export const spanOf = (text: string, entry: Entry) => ({ start: entry.key.range[0], end: entryEnd(text, entry) });

function bracesOf(text: string, map: YAMLMap.Parsed): Braces {
  return { start: map.range[0], end: map.range[1], members: map.items.map((entry) => spanOf(text, entry)) };
}

/** The line below a pair or an item, and below the comments that are indented as part of it. */
export function below(text: string, above: Span): number {
  const depth = indentAt(text, above.start).length;
  let at = nextLine(text, above.end);
  while ((matchAt(/[ \t]*(?=#)/y, text, at) ?? "").length > depth) at = nextLine(text, at);
  return at;
}

export const insertBelow = (text: string, above: Span, lines: string[], eol: string) =>
  insert(below(text, above), asLines(lines, eol));

/** A comment on the last line of a nested block belongs to that block. Beside any other value it stays. */
export function cutLines(text: string, span: Span, value: ParsedNode | null): Splice {
  return isBlock(value) ? cut(lineStart(text, span.start), nextLine(text, span.end)) : cutStatement(text, span);
}

function replaceInFlow(text: string, entry: Entry, value: unknown): Splice {
  const end = entryEnd(text, entry);
  if (entry.value && !isBlank(entry.value)) return { start: entry.value.range[0], end, text: flowValue(value) };
  return { start: entry.key.range[1], end, text: `: ${flowValue(value)}` };
}

function replaceInBlock(text: string, entry: Entry, value: unknown, style: Style): Splice[] {
  const old = entry.value;
  const [colon, end] = [colonEnd(text, entry), entryEnd(text, entry)];
  const start = old && !isBlank(old) ? old.range[0] : colon;
  const staysList = isSeq(old) && !old.flow && Array.isArray(value);
  const indent = staysList ? indentAt(text, start) : indentAt(text, entry.key.range[0]) + style.unit;
  const { head, body } = blockValue(value, indent, { ...style, flowLists: !staysList });
  const lines = asLines(body, style.eol);
  if (start >= nextLine(text, colon)) {
    return [insert(colon, head), insert(lineStart(text, start), lines), cutLines(text, { start, end }, old)];
  }
  if (head && start > colon) return [{ start: skipSpaces(text, colon), end, text: head.slice(1) }];
  return [{ start: colon, end, text: head }, insert(nextLine(text, end), lines)];
}

function writeInto(text: string, map: YAMLMap.Parsed, changes: Changes, style: Style): Splice[] {
  const splices = map.items.flatMap((entry) => {
    const change = changes.get(nameOf(entry.key));
    if (change?.kind === "within" && isMap(entry.value)) return writeInto(text, entry.value, change.changes, style);
    if (change?.kind === "within" && isAlias(entry.value)) throw unsafeLayout();
    if (change?.kind !== "within" && change?.kind !== "replace") return [];
    return map.flow ? [replaceInFlow(text, entry, change.value)] : replaceInBlock(text, entry, change.value, style);
  });
  const added = additions(changes);
  if (added.length === 0) return splices;
  const last = map.items.at(-1);
  if (map.flow || !last) {
    const layout = inlineLayout(style.eol, style.unit);
    return [...splices, ...addMembers(text, bracesOf(text, map), layout, () => added.map(flowPair))];
  }
  const lines = blockPairs(added, indentAt(text, last.key.range[0]), style);
  return [...splices, insertBelow(text, spanOf(text, last), lines, style.eol)];
}

function indentUnit(text: string, root: YAMLMap.Parsed): string | undefined {
  const steps = root.items.map(({ key, value }) =>
    value && isBlock(value) ? indentAt(text, value.range[0]).slice(indentAt(text, key.range[0]).length) : "",
  );
  return steps.find((step) => step !== "");
}

export function styleOf(text: string, root?: YAMLMap.Parsed): Style {
  const unit = (root && indentUnit(text, root)) ?? "  ";
  return { eol: lineEndOf(text), unit, flowLists: true, literals: false };
}

function write(text: string, changes: Changes): string {
  const { root } = loadYaml(text);
  const style = styleOf(text, root);
  if (root) return applySplices(text, writeInto(text, root, changes, style));
  const documentEnd = /^\.\.\.\s/m.exec(text)?.index ?? text.length;
  return applySplices(text, [insert(documentEnd, asLines(blockPairs(additions(changes), "", style), style.eol))]);
}

function removeFrom(text: string, map: YAMLMap.Parsed, changes: Changes): Splice[] {
  const splices = map.items.flatMap((entry) => {
    const change = changes.get(nameOf(entry.key));
    if (change?.kind === "within" && isMap(entry.value)) return removeFrom(text, entry.value, change.changes);
    if (change?.kind !== "remove" || map.flow) return [];
    return [cutLines(text, spanOf(text, entry), entry.value)];
  });
  if (!map.flow) return splices;
  const removed = map.items.map(({ key }) => changes.get(nameOf(key))?.kind === "remove");
  return [...splices, ...removeMembers(text, bracesOf(text, map), removed)];
}

function remove(text: string, changes: Changes): string {
  const { root } = loadYaml(text);
  return root ? applySplices(text, removeFrom(text, root, changes)) : text;
}

export const yaml: Syntax = {
  parse: (text) => loadYaml(text).value,
  offsetOf,
  write: (text, changes) => withFinalNewline(text, (lines) => write(lines, changes)),
  remove: (text, changes) => withFinalNewline(text, (lines) => remove(lines, changes)),
  emptiedMap: "null",
};
