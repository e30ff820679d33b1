import { holdsToken, replaceTokens } from "../../hub/tokens.ts";
import { describeHidden, hiddenCharacters } from "../../system/hidden-text.ts";
import { plural } from "../../system/text.ts";
import { groupBy, unique } from "../../system/values.ts";
import { nameSome, quote, type Remark } from "./finding.ts";

// Checks that fit any text file.

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\\n|\s*$)/;
const KEY_MATERIAL = /[A-Za-z0-9+/]{60}/;
const LONG_WORD = /[\w+/=.-]{16}/;
const PLACEHOLDER = /example|sample|your|dummy|fake|test|placeholder|change|xxx|0000|1234|\.\.\./i;

/** A value under a name such as `API_KEY` counts only if it looks made by a machine: manuals are full of examples. */
function hasNamedSecret(line: string): boolean {
  let found = false;
  replaceTokens(line, (token, label) => {
    const changes = token.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0;
    found ||= label !== "" && /^[\w+/=.-]{16,}$/.test(token) && changes >= 3 && !PLACEHOLDER.test(token);
    return token;
  });
  return found;
}

export const ROTATE = "If the file was ever shared or committed, replace the key.";

export function secretsIn(lines: string[]): Remark[] {
  return lines.flatMap((text, index): Remark | [] => {
    const isKey = PRIVATE_KEY.test(text) && KEY_MATERIAL.test(text + (lines[index + 1] ?? ""));
    if (!isKey && !(LONG_WORD.test(text) && (holdsToken(text) || hasNamedSecret(text)))) return [];
    const message = `this line holds what looks like a secret ${isKey ? "private key" : "token"}`;
    return {
      severity: "error",
      rule: "secret",
      line: index + 1,
      message,
      hint: `Read it from an environment variable. ${ROTATE}`,
    };
  });
}

export function hiddenTextIn(text: string): Remark[] {
  return [...groupBy(hiddenCharacters(text), ({ line }) => line)].map(([line, found]) => ({
    severity: "warning",
    rule: "hidden-unicode",
    line,
    message: `${plural(found.length, "hidden Unicode character")}: ${nameSome(unique(found.map(describeHidden)))}`,
    hint: "A model reads these and a person does not see them. Delete them, unless you put them there.",
  }));
}

/** Folders that differ from one machine to the next. `/usr/bin`, `/tmp` and an address such as `/api/users` do not. */
const ABSOLUTE =
  /(?:(?<=file:\/\/)|(?<![\w./\\~})*:-]))(?:\/(?:Users|home|root|Volumes|mnt\/[a-z]|opt|srv)\/|[A-Z]:(?:\\{1,2}|\/)(?!Windows|Program))[\p{L}\p{N}_.][^\s"'`<>|,;:)\]]{0,200}/u;
/** The accounts of containers and CI runners, and the names that manuals use for "yours". */
const NOBODYS =
  /^.{0,3}[\\/](?:Users|home)[\\/]+(?:node|runner|app(?:user)?|vscode|nonroot|linuxbrew|Shared|user_?name|your\w*|\.\.\.)(?:[\\/]|$)|^.{0,3}[\\/]path[\\/]+to/i;
/** In a code sample, these are most often folders of the server or the image that it sets up. */
const OF_A_SERVER = /^\/(?:opt|srv|root)\//;

export function absolutePathsIn(lines: string[], isSample: (index: number) => boolean): Remark[] {
  return lines.flatMap((text, index): Remark | [] => {
    const path = ABSOLUTE.exec(text)?.[0];
    if (!path || NOBODYS.test(path) || (isSample(index) && OF_A_SERVER.test(path))) return [];
    const message = `the absolute path ${quote(path)} will not be there on another machine`;
    const hint = "Write it from the skill's folder or the project's root, or start it with ~ or a variable.";
    return { severity: "warning", rule: "absolute-path", line: index + 1, message, hint };
  });
}
