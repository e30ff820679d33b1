import type { Command } from "commander";
import { shellWords } from "../../system/shell-words.ts";
import { candidatesFor } from "../completion/candidates.ts";
import { SCRIPTS } from "../completion/scripts.ts";
import { oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

const LONGEST_DESCRIPTION = 70;

export function completionCommand({ terminal, args: [shell = ""] }: Context): number {
  const script = SCRIPTS[shell] ?? "";
  terminal.json({ shell, script });
  terminal.print([script.trimEnd()]);
  return 0;
}

/** Bash puts a candidate on the line as it is, where zsh and fish quote it themselves. */
function quotedForBash(text: string, openQuote: string | undefined): string {
  if (openQuote === undefined) return text.replace(/[^\w./:@=+,%\u0080-\u{10ffff}-]/gu, "\\$&");
  const quoted =
    openQuote === "'" ? text.replaceAll("'", "'\\''") : text.replace(/[$`"\\]/g, "\\$&").replaceAll("!", '"\\!"');
  // Readline closes the quote itself, unless the text ends in that character.
  return quoted.endsWith(openQuote) ? quoted + openQuote : quoted;
}

/** Gets the line up to the cursor and, from bash, the end of it that bash will replace. */
export const completeCommand =
  (program: Command) =>
  ({ host, terminal, args: [line = "", replaced] }: Context): number => {
    const { words, isInWord, openQuote } = shellWords(line);
    const typed = isInWord ? (words.pop() ?? "") : "";
    const { candidates, takesFiles } = candidatesFor(host, program, words.slice(1), typed);
    const kept = typed.length - (shellWords((openQuote ?? "") + (replaced ?? "")).words[0] ?? "").length;
    const lines = candidates.map(({ value, description }) => {
      if (replaced !== undefined) return quotedForBash(value.slice(kept), openQuote);
      return description
        ? `${value}\t${Array.from(oneLine(description)).slice(0, LONGEST_DESCRIPTION).join("")}`
        : value;
    });
    terminal.print([takesFiles ? "files" : "words", ...lines]);
    return 0;
  };
