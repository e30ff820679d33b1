import { getNodeValue, type Node, parseTree, type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { LoadoutError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { lineAt, lineEndOf, splitBom } from "../text.ts";
import { type Fields, groupBy, isFields, jsonIn } from "../values.ts";
import {
  addMembers,
  type Braces,
  hasTrailingComma,
  inBraces,
  type Layout,
  punctuated,
  removeMembers,
} from "./braces.ts";
import { additions, type Changes } from "./changes.ts";
import {
  applySplices,
  asLines,
  cutStatement,
  indentAt,
  type Span,
  type Splice,
  startsLine,
  withFinalNewline,
} from "./splice.ts";
import { entriesOf, isShortList, NOT_A_MAP, plainData, type Syntax, syntaxErrorAt, tooDeep } from "./syntax.ts";

const JSONC = { allowTrailingComma: true, allowEmptyContent: true };

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidNumberFormat: "a number is malformed",
  PropertyNameExpected: "a key in double quotes is expected",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing",
  CloseBraceExpected: "a closing brace is missing",
  CloseBracketExpected: "a closing bracket is missing",
  EndOfFileExpected: "more text follows the top-level value",
  UnexpectedEndOfComment: "an unclosed comment starts",
  UnexpectedEndOfString: "an unclosed string starts",
  UnexpectedEndOfNumber: "a number is malformed",
  InvalidUnicode: "a string with a bad \\u escape starts",
  InvalidEscapeCharacter: "a string with a backslash that is not doubled starts",
  InvalidCharacter: "a string with a raw control character starts",
};

function parse(text: string): Fields {
  // Most files are plain JSON, which the engine reads several times faster.
  const strict = jsonIn(text);
  if (isFields(strict)) return plainData(strict, text);
  // The tree parser recurses and reads on past errors, so this pass stops it first.
  let depth = 0;
  const enter = () => {
    if (++depth > LIMITS.valueDepth) throw tooDeep();
  };
  const leave = () => void depth--;
  const onError = (code: ParseErrorCode, offset: number) => {
    throw syntaxErrorAt(CAUSES[printParseErrorCode(code)] ?? "text that is not JSON starts", text, offset);
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError }, JSONC);
  const root = treeOf(text);
  if (root && root.type !== "object") throw syntaxErrorAt(NOT_A_MAP, text, root.offset);
  return root ? plainData(getNodeValue(root), text) : {};
}

export const treeOf = (text: string) => parseTree(text, [], JSONC);
export const spanOf = (node: Node): Span => ({ start: node.offset, end: node.offset + node.length });
export const bracesOf = (object: Node): Braces => ({ ...spanOf(object), members: (object.children ?? []).map(spanOf) });
const keyOf = (property: Node): string => property.children?.[0]?.value;
export const valueOf = (property: Node) => property.children?.[1] ?? property;

function offsetOf(text: string, path: readonly (string | number)[]): number | undefined {
  let node = treeOf(text);
  let offset: number | undefined;
  for (const key of path) {
    const children = node?.children ?? [];
    const found = node?.type === "array" ? children[Number(key)] : children.findLast((p) => keyOf(p) === String(key));
    if (!found) break;
    offset = found.offset;
    node = found.type === "property" ? valueOf(found) : found;
  }
  return offset;
}

/** The properties that `changes` touch. */
export function changedProperties(text: string, object: Node, changes: Changes) {
  const properties = groupBy(object.children ?? [], keyOf);
  return [...changes].flatMap(([key, change]) => {
    const [property, duplicate] = properties.get(key) ?? [];
    if (duplicate) {
      const details = { line: lineAt(text, duplicate.offset), hint: "Merge the two into one. Tools read the last." };
      throw new LoadoutError("invalid", `the key "${key}" appears twice`, details);
    }
    return property ? [{ property, change }] : [];
  });
}

/** `indent` is that of the line the value starts on, or undefined to keep the value on one line. */
export function render(value: unknown, layout: Layout, indent?: string): string {
  if (!Array.isArray(value) && !isFields(value)) {
    return typeof value === "bigint" ? String(value) : JSON.stringify(value ?? null);
  }
  const isList = Array.isArray(value);
  const inner = indent === undefined || (isList && isShortList(value)) ? undefined : indent + layout.unit;
  const items = isList
    ? value.map((item) => render(item, layout, inner))
    : renderMembers(entriesOf(value), layout, inner);
  if (inner === undefined || items.length === 0) {
    return isList ? `[${items.join(`,${layout.space}`)}]` : inBraces(items, layout.space);
  }
  const lines = layout.eol + asLines(punctuated(items, inner, layout.trailingComma), layout.eol) + indent;
  return isList ? `[${lines}]` : `{${lines}}`;
}

const renderMembers = (entries: [string, unknown][], layout: Layout, indent?: string) =>
  entries.map(([key, value]) => `${JSON.stringify(key)}:${layout.space}${render(value, layout, indent)}`);

/** An object shows its habits in its last member. An empty one takes those of its surroundings. */
export function layoutOf(text: string, object: Node, outer: Layout): Layout {
  const last = object.children?.at(-1);
  if (!last) return outer;
  const space = text[valueOf(last).offset - 1] === ":" ? "" : " ";
  return { ...outer, space, trailingComma: hasTrailingComma(text, bracesOf(object)) };
}

function writeInto(text: string, object: Node, changes: Changes, outer: Layout): Splice[] {
  const layout = layoutOf(text, object, outer);
  const splices = changedProperties(text, object, changes).flatMap(({ property, change }) => {
    const expand = startsLine(text, property.offset);
    if (change.kind === "within") return writeInto(text, valueOf(property), change.changes, { ...layout, expand });
    if (change.kind !== "replace") return [];
    const indent = expand ? indentAt(text, property.offset) : undefined;
    return [{ ...spanOf(valueOf(property)), text: render(change.value, layout, indent) }];
  });
  const added = additions(changes);
  if (added.length === 0) return splices;
  return [...splices, ...addMembers(text, bracesOf(object), layout, (indent) => renderMembers(added, layout, indent))];
}

function write(text: string, changes: Changes): string {
  const eol = lineEndOf(text);
  const root = treeOf(text);
  if (!root) return withFinalNewline(text, (lines) => write(`${lines}{}${eol}`, changes));
  return applySplices(text, writeInto(text, root, changes, rootLayout(text, root)));
}

export function rootLayout(text: string, root: Node): Layout {
  const indented = root.children?.find((property) => startsLine(text, property.offset));
  const unit = (indented && indentAt(text, indented.offset).slice(indentAt(text, root.offset).length)) || "  ";
  return { eol: lineEndOf(text), unit, space: " ", expand: true, trailingComma: false };
}

function removeFrom(text: string, object: Node, changes: Changes): Splice[] {
  const removed = (object.children ?? []).map((property) => changes.get(keyOf(property))?.kind === "remove");
  const inner = changedProperties(text, object, changes).flatMap(({ property, change }) =>
    change.kind === "within" ? removeFrom(text, valueOf(property), change.changes) : [],
  );
  return [...inner, ...removeMembers(text, bracesOf(object), removed)];
}

function remove(text: string, changes: Changes): string {
  const root = treeOf(text);
  return root ? applySplices(text, removeFrom(text, root, changes)) : text;
}

/** Undoes the creation of the root in a blank or comment-only file. A root that holds anything stays. */
export function dropEmptyRoot(text: string): string {
  const [bom, body] = splitBom(text);
  if (Object.keys(parse(body)).length > 0) return text;
  const root = treeOf(body);
  if (!root || !startsLine(body, root.offset)) return text;
  const span = spanOf(root);
  if (!/^\{\s*\}$/.test(body.slice(span.start, span.end))) return text;
  return bom + withFinalNewline(body, (lines) => applySplices(lines, [cutStatement(lines, span)]));
}

export const json: Syntax = { parse, offsetOf, write, remove, emptiedMap: "stays" };
