import { createHmac } from "node:crypto";
import { FOLDERS } from "../../hub/items.ts";
import { opaqueWords } from "../../hub/opaque.ts";
import { QUERY_VALUE } from "../../hub/providers.ts";
import { mapStrings, parseReferences } from "../../hub/references.ts";
import { holdsToken, literalTokens, MASK, tokensInText } from "../../hub/tokens.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { formatOf } from "../../system/edit/parts.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { escapeRegExp } from "../../system/text.ts";
import { unique } from "../../system/values.ts";

// An editor gets a mark in place of each literal token, and saving puts the tokens back. A mark follows from its
// token alone, so it cannot come to stand for another when the file changes, and from a key, so it tells nothing.

const MARK = /•••hidden-[\da-f]{8}•••/g;
const markFor = (token: string, key: string) =>
  `•••hidden-${createHmac("sha256", key).update(token).digest("hex").slice(0, 8)}•••`;

const KEY_IN_QUERY = new RegExp(`(?<!version=)${QUERY_VALUE.source}`, "g");

/** What is typed out as a provider's key or in its address's query is a key, whatever it looks like. */
function providerKeys(data: unknown): string[] {
  const typed: string[] = [];
  mapStrings(data, (text, path) => {
    const key = String(path.at(-1));
    if (/^api_?key$/i.test(key)) typed.push(text);
    if (/^base_?url$/i.test(key)) typed.push(...(text.match(KEY_IN_QUERY) ?? []));
    return text;
  });
  return typed
    .flatMap(parseReferences)
    .flatMap((piece) => (piece.kind === "text" ? piece.text : piece.kind === "env" ? (piece.fallback ?? []) : []));
}

/** Up to the next entry. A file that cannot be parsed is the likeliest to be opened. */
const FLAG_IN_LIST = /(--[\w-]{2,78})["']?[ \t]{0,8}(?:,|\n[ \t]{0,80}-)\s{0,80}["']?/g;

/** Prose and code are full of examples, so there only what is shaped like a real token counts. */
function tokensOf(name: string, text: string): { anywhere: string[]; inPlace: string[] } {
  const found = tokensInText(text);
  if (!/\.(?:ya?ml|jsonc?|toml)$/i.test(name)) return { anywhere: found.filter(holdsToken), inPlace: [] };
  // A token may stand in a list after its flag, or over several lines.
  const data = attempt([], name, () => parseConfig(formatOf(name), text));
  const inData = data
    ? literalTokens(data).flatMap((token) => token.split("\n").map((line) => line.trim()))
    : tokensInText(text.replace(FLAG_IN_LIST, "$1="));
  const [folder] = name.split("/");
  const opaque = folder === FOLDERS.mcp || folder === FOLDERS.api ? opaqueWords(text) : [];
  return { anywhere: [...found, ...inData, ...opaque], inPlace: folder === FOLDERS.api ? providerKeys(data) : [] };
}

/** A key such as `ollama` may be the provider's name too. */
const IN_PLACE = String.raw`(?<=[kK][eE][yY]["']?:\s{1,80}["']?|[?&][^=&\s]{0,200}=|:-|\})`;

/** `name` is the file's path from the hub's root. `tokens` has each by its mark, and `mask` takes them out of any text. */
export function hideTokens(name: string, text: string, key: string) {
  const { anywhere, inPlace } = tokensOf(name, text);
  // What looks like a mark already gets one too, so that it comes back as it was.
  const everywhere = new Set([...anywhere, ...(text.match(MARK) ?? [])]);
  const found = unique([...everywhere, ...inPlace]).filter((token) => token !== "" && text.includes(token));
  const longestFirst = found
    .sort((a, b) => b.length - a.length)
    .map((token) => (everywhere.has(token) ? "" : IN_PLACE) + escapeRegExp(token));
  const pattern = new RegExp(longestFirst.join("|") || "(?!)", "g");
  const tokens = new Map<string, string>();
  const hidden = text.replace(pattern, (token) => {
    const mark = markFor(token, key);
    tokens.set(mark, token);
    return mark;
  });
  return { text: hidden, tokens, mask: (other: string) => other.replace(pattern, MASK) };
}

export const restoreTokens = (text: string, tokens: Map<string, string>) =>
  text.replace(MARK, (mark) => {
    const token = tokens.get(mark);
    if (token !== undefined) return token;
    throw new LoadoutError("invalid", `${mark} stands for a token that this file does not hold`, {
      hint: "Write a reference such as ${secret:NAME} in its place.",
    });
  });
