import { basename } from "node:path";
import { noteFile, noteFiles } from "./shell-files.ts";
import { splitHereDocuments, withPlainComments } from "./shell-prose.ts";
import type { ShellUse } from "./types.ts";

/** A word with its quotes, a redirection, or a sign that ends a command. */
const TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>`'"\\])+|>\||[<>]+&?|&>+|[;&|()`\n]/gs;
const WRAPPER =
  /^(?:[{!]|if|then|elif|else|do|while|until|time|timeout|nice|nohup|stdbuf|env|command|exec|sudo|xargs)$/;
const SHELL = /^(?:(?:ba|da|z)?sh|eval)$/;
const MOST_WRAPPER_WORDS = 12;
const DEEPEST_SCRIPT = 5;

interface Simple {
  words: string[];
  redirections: ["Read" | "Write", string][];
}

function unquoted(word: string): string {
  return word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, "$1$2$3");
}

/** What a shell may run, given these arguments: all of them, as `eval` does, or the one after `-c`. */
function scriptsIn(args: string[]): string[] {
  const flag = args.findIndex((word) => /^-[a-z]+$/.test(word) && word.includes("c"));
  const afterFlag = flag < 0 ? undefined : args.slice(flag).find((word) => !word.startsWith("-"));
  return [args.filter((word) => !/^-\w*c$/.test(word)).join(" "), afterFlag ?? ""];
}

/** Notes one simple command, and returns the scripts that it gives to a shell. */
function readCommand({ words: all, redirections }: Simple, use: ShellUse): string[] {
  for (const [access, path] of redirections) noteFile(use, access, path);
  const start = all.findIndex((word) => !/^\w+=/.test(word));
  if (start < 0) return [];
  const typed = all.slice(start);
  const words = typed.map(unquoted);
  // A wrapper's own options are not known, so the command may start at any of the next words.
  const programs = words.slice(0, WRAPPER.test(words[0]!) ? MOST_WRAPPER_WORDS : 1).map((word) => basename(word));
  return programs.flatMap((program, at) => {
    const rest = words.slice(at + 1);
    use.commands.push(typed.slice(at).join(" "), words.slice(at).join(" "), [program, ...rest].join(" "));
    noteFiles(use, program, rest);
    return SHELL.test(program) ? scriptsIn(rest) : [];
  });
}

/** Notes a script's commands and redirections, and returns the scripts inside it. */
function readScript(script: string, use: ShellUse): string[] {
  const commands: Simple[] = [{ words: [], redirections: [] }];
  const substitutions: string[] = [];
  const { code, documents } = splitHereDocuments(script);
  // A line that is continued is one line, and neither number of `2>&1` is a word.
  const joined = withPlainComments(code)
    .replaceAll("\\\n", "")
    .replace(/(?<=\s)\d(?=[<>])/g, "")
    .replace(/[<>]&\d\b/g, " ");
  let redirection: string | undefined;
  for (const [token] of joined.matchAll(TOKEN)) {
    const isRedirection = /^&?[<>]/.test(token);
    if (/^[;&|()`\n]$/.test(token)) commands.push({ words: [], redirections: [] });
    else if (!isRedirection && !redirection) commands.at(-1)!.words.push(token);
    else if (!isRedirection)
      commands.at(-1)!.redirections.push([redirection?.includes(">") ? "Write" : "Read", unquoted(token)]);
    redirection = isRedirection ? token : undefined;
    const substitution = token.includes('"') && /(?:\$\(|`)(.*)/s.exec(token)?.[1];
    if (substitution) substitutions.push(substitution);
  }
  // A here-document may be fed to a shell.
  return [...documents, ...substitutions, ...commands.flatMap((command) => readCommand(command, use))];
}

/** Each simple command of a shell line, and the files that it plainly reads or writes. */
export function readShell(line: string, folder: string): ShellUse {
  const use: ShellUse = { commands: [], folder, Read: new Set(), Write: new Set() };
  let scripts = [line];
  for (let depth = 0; depth <= DEEPEST_SCRIPT; depth += 1) {
    scripts = [...new Set(scripts)].flatMap((one) => readScript(one, use));
  }
  return use;
}
