import { parse as parseToml, TomlError } from "smol-toml";
import type { AST } from "toml-eslint-parser";
import { LIMITS } from "../limits.ts";
import { lineEndOf } from "../text.ts";
import { cached, type Fields, isFields, unique } from "../values.ts";
import { addMembers, type Braces, inlineLayout, removeMembers } from "./braces.ts";
import { additions, type Changes } from "./changes.ts";
import {
  applySplices,
  asLines,
  cut,
  cutStatement,
  endsLine,
  indentAt,
  insert,
  lineStart,
  matchAt,
  nextLine,
  type Span,
  type Splice,
  withFinalNewline,
} from "./splice.ts";
import { plainData, type Syntax, syntaxError, tooDeep } from "./syntax.ts";
import { isPair, isTable, type TomlKey, tomlKeys } from "./toml-keys.ts";
import { HEADER_DEPTH, tomlKey, tomlTables, tomlValue } from "./toml-values.ts";

function parse(text: string): Fields {
  try {
    return plainData(parseToml(text, { integersAsBigInt: "asNeeded", maxDepth: LIMITS.valueDepth }), text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line of the message is free of the file's content.
    const cause = error.message.replace(/^Invalid TOML document: |\n[^]*/g, "");
    if (cause.includes("excessively nested")) throw tooDeep();
    throw syntaxError(cause.includes("redefine") ? "a key is defined a second time" : cause, error.line, error.column);
  }
}

function offsetOf(text: string, path: readonly (string | number)[]): number | undefined {
  let key: TomlKey | undefined = tomlKeys(text).root;
  let offset: number | undefined;
  for (const name of path) {
    key = key?.children.get(name);
    offset = key?.table?.range[0] ?? key?.offset ?? offset;
  }
  return offset;
}

export const spanOf = ({ range: [start, end] }: AST.TOMLNode): Span => ({ start, end });
const bracesOf = (table: AST.TOMLInlineTable): Braces => ({ ...spanOf(table), members: table.body.map(spanOf) });
const lineAfter = (text: string, node: AST.TOMLNode) => nextLine(text, node.range[1]);

/** The end of a table, past the comments that close it but before those that introduce the next. */
export function tableEnd(text: string, table: AST.TOMLTable): number {
  const start = lineAfter(text, table);
  let end = start;
  while (matchAt(/[ \t]*#/y, text, end)) end = nextLine(text, end);
  return end === text.length || endsLine(text, end) ? end : start;
}

/** The start of a table with the comments that introduce it. A `#:schema` line belongs to the file. */
function tableStart(text: string, table: AST.TOMLTable): number {
  let start = lineStart(text, table.range[0]);
  while (start > 0 && matchAt(/[ \t]*#(?!:)/y, text, lineStart(text, start - 1))) start = lineStart(text, start - 1);
  return start;
}

/** The nearest table that can take pairs, and the length of its path. No `node` means the top level. */
interface Owner {
  node?: AST.TOMLTable | AST.TOMLInlineTable;
  depth: number;
  /** False once the path passes a table that a header above the owner's opened: dotted keys can't reopen it. */
  reaches: boolean;
}

function ownerOf(key: TomlKey, depth: number, outer: Owner): Owner {
  const node = key.value?.type === "TOMLInlineTable" ? key.value : key.table;
  if (node) return { node, depth, reaches: true };
  return { ...outer, reaches: outer.reaches && key.offset >= (outer.node?.range[0] ?? 0) };
}

function write(text: string, changes: Changes): string {
  const eol = lineEndOf(text);
  const { root, topPairs, firstTable } = tomlKeys(text);
  const splices: Splice[] = [];
  const tables: Splice[] = [];
  const firstTopPairs: string[] = [];
  const inlinePairs = new Map<AST.TOMLInlineTable, string[]>();

  const add = (parent: TomlKey, path: readonly string[], owner: Owner, added: [string, unknown][]) => {
    const { node } = owner;
    const pairFor = (name: string, value: unknown, depth: number, lineEnd?: string) =>
      `${tomlKey([...path.slice(depth), name])} = ${tomlValue(value, [...path, name], lineEnd)}`;
    if (node?.type === "TOMLInlineTable") {
      for (const [name, value] of added) cached(inlinePairs, node, () => []).push(pairFor(name, value, owner.depth));
      return;
    }
    const lastTable = parent.mentions.findLast(isTable);
    const lastDotted = parent.mentions.findLast(isPair);
    const tablesAt = lastTable ? tableEnd(text, lastTable) : text.length;
    const takesHeaders = path.length < HEADER_DEPTH || (!parent.table && !lastDotted);
    const pairs: string[] = [];
    for (const [name, value] of added) {
      if (takesHeaders && isFields(value)) {
        tables.push(insert(tablesAt, asLines(tomlTables(value, [...path, name], eol), eol)));
      } else pairs.push(pairFor(name, value, owner.reaches ? owner.depth : path.length, eol));
    }
    if (pairs.length === 0) return;
    // Dotted keys leave nothing behind when they go. A new header for an implied table would.
    const previous = lastDotted ?? (node ? (node.body.at(-1) ?? node) : topPairs.at(-1));
    if (!owner.reaches) tables.push(insert(tablesAt, asLines(["", `[${tomlKey(path)}]`, ...pairs], eol)));
    else if (!previous) firstTopPairs.push(asLines(pairs, eol));
    else {
      const indent = indentAt(text, previous.range[0]);
      splices.push(insert(lineAfter(text, previous), pairs.map((pair) => indent + pair + eol).join("")));
    }
  };

  const visit = (parent: TomlKey, path: readonly string[], owner: Owner, inner: Changes) => {
    for (const [name, change] of inner) {
      const key = parent.children.get(name);
      if (key && change.kind === "within") {
        visit(key, [...path, name], ownerOf(key, path.length + 1, owner), change.changes);
      } else if (key?.value && change.kind === "replace") {
        const lineEnd = owner.node?.type === "TOMLInlineTable" ? undefined : eol;
        splices.push({ ...spanOf(key.value), text: tomlValue(change.value, [...path, name], lineEnd) });
      }
    }
    add(parent, path, owner, additions(inner));
  };
  visit(root, [], { depth: 0, reaches: true }, changes);

  const layout = inlineLayout(eol);
  for (const [table, pairs] of inlinePairs) splices.push(...addMembers(text, bracesOf(table), layout, () => pairs));
  if (firstTopPairs.length > 0) {
    const lines = firstTopPairs.join("");
    splices.push(firstTable ? insert(tableStart(text, firstTable), lines + eol) : insert(text.length, eol + lines));
  }
  const result = applySplices(text, [...splices, ...tables]);
  return text === "" ? result.slice(eol.length) : result;
}

/** Also lists a replaced key that has no `=` of its own, since `write` can't replace that in place. */
function doomedMentions(parent: TomlKey, changes: Changes): TomlKey["mentions"] {
  return [...changes].flatMap(([name, change]) => {
    const key = parent.children.get(name);
    if (!key) return [];
    if (change.kind === "within") return doomedMentions(key, change.changes);
    return change.kind === "remove" || (change.kind === "replace" && !key.value) ? key.mentions : [];
  });
}

function remove(text: string, changes: Changes): string {
  const { root, topPairs } = tomlKeys(text);
  return applySplices(text, cutMentions(text, doomedMentions(root, changes), topPairs));
}

export function cutMentions(text: string, mentions: TomlKey["mentions"], topPairs: AST.TOMLKeyValue[] = []): Splice[] {
  const doomed = new Set(mentions.toSorted((a, b) => a.range[0] - b.range[0]));
  const lastOfTop = topPairs.every((pair) => doomed.has(pair)) ? topPairs.at(-1) : undefined;
  const cuts: Splice[] = [];
  for (const node of doomed) {
    if (node.parent.type === "TOMLInlineTable") continue;
    const lines = isTable(node)
      ? cut(lineStart(text, node.range[0]), lineAfter(text, node))
      : cutStatement(text, spanOf(node));
    while ((cuts.at(-1)?.end ?? -1) >= lines.start) lines.start = cuts.pop()?.start ?? lines.start;
    // A table takes with it the empty line that set it apart, and so does the last of the top-level pairs.
    if ((isTable(node) || node === lastOfTop) && text[lines.end - 1] === "\n") {
      const above = lineStart(text, Math.max(lines.start - 1, 0));
      if ((node === lastOfTop || lines.start === 0) && endsLine(text, lines.end)) lines.end = nextLine(text, lines.end);
      else if (endsLine(text, above)) lines.start = above;
    }
    cuts.push(lines);
  }
  const members = unique([...doomed].map((node) => node.parent)).flatMap((table) => {
    if (table.type !== "TOMLInlineTable") return [];
    const removed = table.body.map((pair) => doomed.has(pair));
    return removeMembers(text, bracesOf(table), removed);
  });
  return [...cuts, ...members];
}

export const toml: Syntax = {
  parse,
  offsetOf,
  write: (text, changes) => withFinalNewline(text, (lines) => write(lines, changes)),
  remove: (text, changes) => withFinalNewline(text, (lines) => remove(lines, changes)),
  emptiedMap: "vanishes",
};
