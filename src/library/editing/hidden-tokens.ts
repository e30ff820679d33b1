import { holdsToken, literalTokens, tokensInText } from "../../hub/tokens.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { formatOf } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { escapeRegExp } from "../../system/text.ts";
import { unique } from "../../system/values.ts";

// An editor gets a numbered mark in place of each literal token, and saving puts the tokens back.

const MARK = /•••hidden-(\d+)•••/g;
const markFor = (at: number) => `•••hidden-${at + 1}•••`;

/** Prose and code are full of examples, so there only what is shaped like a real token counts. */
function tokensOf(path: string, text: string): string[] {
  const found = tokensInText(text);
  if (!/\.(?:ya?ml|jsonc?|toml)$/i.test(path)) return found.filter(holdsToken);
  // A token may stand in a list after its flag, or over several lines.
  const inData = literalTokens(attempt([], path, () => parseConfig(formatOf(path), text)));
  return [...found, ...inData.flatMap((token) => token.split("\n").map((line) => line.trim()))].filter(Boolean);
}

export function hideTokens(path: string, text: string): { text: string; tokens: string[] } {
  // What looks like a mark already gets one too, so that it comes back as it was.
  const tokens = unique([...tokensOf(path, text), ...(text.match(MARK) ?? [])]).filter((token) => text.includes(token));
  if (tokens.length === 0) return { text, tokens };
  const marks = new Map(tokens.map((token, at) => [token, markFor(at)]));
  const longestFirst = tokens.toSorted((a, b) => b.length - a.length).map(escapeRegExp);
  return { text: text.replace(new RegExp(longestFirst.join("|"), "g"), (token) => marks.get(token)!), tokens };
}

export const restoreTokens = (text: string, tokens: string[]) =>
  text.replace(MARK, (mark, number: string) => tokens[Number(number) - 1] ?? mark);
