import { createHmac } from "node:crypto";
import { holdsToken, literalTokens, tokensInText } from "../../hub/tokens.ts";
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

/** Prose and code are full of examples, so there only what is shaped like a real token counts. */
function tokensOf(path: string, text: string): string[] {
  const found = tokensInText(text);
  if (!/\.(?:ya?ml|jsonc?|toml)$/i.test(path)) return found.filter(holdsToken);
  // A token may stand in a list after its flag, or over several lines.
  const inData = literalTokens(attempt([], path, () => parseConfig(formatOf(path), text)));
  return [...found, ...inData.flatMap((token) => token.split("\n").map((line) => line.trim()))].filter(Boolean);
}

/** `tokens` has each by its mark. */
export function hideTokens(path: string, text: string, key: string): { text: string; tokens: Map<string, string> } {
  // What looks like a mark already gets one too, so that it comes back as it was.
  const found = unique([...tokensOf(path, text), ...(text.match(MARK) ?? [])]).filter((token) => text.includes(token));
  const tokens = new Map(found.map((token) => [markFor(token, key), token]));
  const longestFirst = new RegExp(
    found
      .sort((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join("|"),
    "g",
  );
  return { text: found.length > 0 ? text.replace(longestFirst, (token) => markFor(token, key)) : text, tokens };
}

export const restoreTokens = (text: string, tokens: Map<string, string>) =>
  text.replace(MARK, (mark) => {
    const token = tokens.get(mark);
    if (token !== undefined) return token;
    throw new LoadoutError("invalid", `${mark} stands for a token that this file does not hold`, {
      hint: "Write a reference such as ${secret:NAME} in its place.",
    });
  });
