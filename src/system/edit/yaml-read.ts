import {
  Composer,
  type CST,
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  Parser,
  type Scalar,
} from "yaml";
import { LoadoutError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { splitBom } from "../text.ts";
import type { Fields } from "../values.ts";
import { namingMishaps, refuseBareReturns } from "./mishaps.ts";
import { NOT_A_MAP, plainData, syntaxErrorAt, tooDeep } from "./syntax.ts";
import { readPlainYaml } from "./yaml-plain.ts";
import { type Mended, mendYaml } from "./yaml-repair.ts";
import { flowValue } from "./yaml-values.ts";

// The library's own messages can quote the file.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "a backslash in double quotes is not doubled",
  BAD_INDENT: "the indentation is off, or a bracket is not closed,",
  BAD_SCALAR_START: "a value that needs quotes starts",
  BLOCK_AS_IMPLICIT_KEY: "the indentation is off, or a value with a colon needs quotes,",
  BLOCK_IN_FLOW: "an indented list or map stands inside brackets",
  MISSING_CHAR: "a closing quote, bracket, comma, colon or space is missing",
  MULTILINE_IMPLICIT_KEY: "a key lacks its colon, or the indentation is off,",
  NON_STRING_KEY: "a key that is not text starts",
  TAB_AS_INDENT: "a tab is used as indentation",
};

// The library's check for duplicate keys takes quadratic time, so `dataOf` does it.
const OPTIONS = { schema: "core", resolveKnownTags: false, stringKeys: true, uniqueKeys: false } as const;

function compose(text: string): (Document.Parsed | undefined)[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    // Besides the open collections, the stack holds the document and one scalar.
    if (parser.stack.length > LIMITS.valueDepth + 2) throw tooDeep();
  }
  // The library reads on past a fault and makes an Error of each, whose stack costs many times the parsing.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    const [first, second] = new Composer(OPTIONS).compose([...tokens, ...parser.end()], true, text.length);
    return [first, second];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Whether a node stands for nothing written, as after `key:`. */
export const isBlank = (node: ParsedNode | null) => node === null || node.range[0] === node.range[1];

export const nameOf = (key: ParsedNode | null) => (isScalar(key) ? String(key.value) : "");

type ReadScalar = (node: Scalar.Parsed) => unknown;

/** A version such as 1.10 or a PIN such as 007 would lose digits as a number, so it stays the text that was typed. */
function asTyped({ value, source, tag }: Scalar.Parsed): unknown {
  if (typeof value !== "number" || tag) return value;
  return source === String(value) || source === flowValue(value) ? value : source;
}

/** Aliases share their anchor's data, so that `plainData` can measure a bomb before anything expands it. */
function dataOf(root: ParsedNode, { text, strings }: Mended, readScalar: ReadScalar): unknown {
  const anchors = new Map<string, unknown>();
  const convert = (node: ParsedNode | null): unknown => {
    if (node === null) return null;
    if (isAlias(node)) {
      if (!anchors.has(node.source)) throw syntaxErrorAt("an alias has no anchor before it", text, node.range[0]);
      return anchors.get(node.source);
    }
    const value = isScalar(node)
      ? (strings.get(node.range[0]) ?? readScalar(node))
      : isSeq(node)
        ? node.items.map(convert)
        : convertPairs(node.items);
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  };
  const convertPairs = (pairs: { key: ParsedNode; value: ParsedNode | null }[]) => {
    const entries = new Map<string, unknown>();
    for (const { key, value } of pairs) {
      if (isScalar(key)) key.value = convert(key);
      if (entries.has(nameOf(key))) throw syntaxErrorAt("a key is defined a second time", text, key.range[0]);
      entries.set(nameOf(key), convert(value));
    }
    return Object.fromEntries(entries);
  };
  return convert(root);
}

function load(source: Mended, readScalar: ReadScalar) {
  const { text, repairs } = source;
  const [document, second] = compose(text);
  const error = document?.errors[0];
  if (error) throw syntaxErrorAt(CAUSES[error.code] ?? "text that is not YAML starts", text, error.pos[0]);
  if (second) throw syntaxErrorAt("a second document starts", text, second.range[0]);
  const root = document?.contents ?? null;
  if (root === null || isBlank(root)) return { value: {}, repairs };
  if (!isMap(root)) throw syntaxErrorAt(NOT_A_MAP, text, root.range[0]);
  return { root, value: plainData(dataOf(root, source, readScalar) as Fields, text), repairs };
}

/** Parses strictly, and failing that with repairs. The ranges in `root` hold for `text` either way. */
export function loadYaml(text: string, readScalar: ReadScalar = (node) => node.value) {
  try {
    return load({ text, strings: new Map(), repairs: [] }, readScalar);
  } catch (error) {
    // A limit is worth a second try too: each ": " in a long sentence reads as one more level.
    if (!(error instanceof LoadoutError)) throw error;
    return load(mendYaml(text), readScalar);
  }
}

/** The data of a YAML file as its author typed it, and what had to be repaired to read it. */
export function readYaml(text: string): { value: Fields; repairs: { line: number; cause: string }[] } {
  const body = splitBom(text)[1];
  const plain = readPlainYaml(body);
  if (plain) return { value: plain, repairs: [] };
  refuseBareReturns(body);
  const { value, repairs } = namingMishaps(body, () => loadYaml(body, asTyped));
  let [line, counted] = [1, 0];
  const withLines = repairs.map(({ offset, cause }) => {
    line += body.slice(counted, offset).split("\n").length - 1;
    counted = offset;
    return { line, cause };
  });
  return { value, repairs: withLines };
}
