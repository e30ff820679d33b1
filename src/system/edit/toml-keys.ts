import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { cached } from "../values.ts";
import { unsafeLayout } from "./syntax.ts";

/** One key of the data, and the places in the text that spell it: TOML lets a table be scattered. */
export interface TomlKey {
  offset: number;
  children: Map<string | number, TomlKey>;
  /** The headers and pairs whose own dotted name passes through this key, in the file's order. */
  mentions: (AST.TOMLTable | AST.TOMLKeyValue)[];
  /** What follows its `=`. */
  value?: AST.TOMLContentNode;
  /** The table under its own header. */
  table?: AST.TOMLTable;
}

export interface TomlKeys {
  root: TomlKey;
  /** The pairs before the first header. */
  topPairs: AST.TOMLKeyValue[];
  firstTable?: AST.TOMLTable;
}

export const isPair = (node: AST.TOMLNode) => node.type === "TOMLKeyValue";
export const isTable = (node: AST.TOMLNode) => node.type === "TOMLTable";

const newKey = (offset: number): TomlKey => ({ offset, children: new Map(), mentions: [] });

export function tomlKeys(text: string): TomlKeys {
  const root = newKey(0);
  const statements = statementsOf(text);
  for (const statement of statements) {
    if (isPair(statement)) addPair(root, statement);
    else {
      const key = mention(root, statement.resolvedKey, statement);
      key.table = statement;
      for (const pair of statement.body) addPair(key, pair);
    }
  }
  return { root, topPairs: statements.filter(isPair), firstTable: statements.find(isTable) };
}

// A group that is repeated for each character would overflow the engine's stack in a string of some MB.
const COMMENT_OR_STRING =
  /#[^\r\n]*|"""[^"\\]*(?:(?:\\[^]|"(?!""))[^"\\]*)*"{3,5}|'''[^]*?'{3,5}|"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'/g;
const LONG_TOKEN = 10_000;

/** The parser overflows the stack on a very long token. Only ranges matter here, so a blank of that length will do. */
function withoutLongTokens(text: string): string {
  return text.replace(COMMENT_OR_STRING, (token) => {
    if (token.length < LONG_TOKEN) return token;
    return token.startsWith("#") ? " ".repeat(token.length) : `[${" ".repeat(token.length - 2)}]`;
  });
}

function statementsOf(text: string) {
  try {
    return parseTOML(withoutLongTokens(text), { tomlVersion: "1.1" }).body[0].body;
  } catch (error) {
    throw error instanceof ParseError || error instanceof RangeError ? unsafeLayout() : error;
  }
}

function mention(key: TomlKey, path: readonly (string | number)[], node: AST.TOMLTable | AST.TOMLKeyValue): TomlKey {
  for (const name of path) {
    key = cached(key.children, name, () => newKey(node.range[0]));
    key.mentions.push(node);
  }
  return key;
}

function addPair(parent: TomlKey, pair: AST.TOMLKeyValue): void {
  const path = pair.key.keys.map((part) => (part.type === "TOMLBare" ? part.name : part.value));
  addValue(mention(parent, path, pair), pair.value);
}

function addValue(key: TomlKey, value: AST.TOMLContentNode): void {
  key.value = value;
  if (value.type === "TOMLInlineTable") for (const pair of value.body) addPair(key, pair);
  if (value.type !== "TOMLArray") return;
  for (const [index, element] of value.elements.entries()) {
    const item = newKey(element.range[0]);
    key.children.set(index, item);
    addValue(item, element);
  }
}
