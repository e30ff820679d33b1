import type { Call } from "./types.ts";

/** The lines of one file's part that start with one of the signs, without it. */
function linesWith(signs: string[], part: string): string {
  const lines = part.split("\n").slice(1);
  return lines.flatMap((line) => (signs.includes(line.charAt(0)) ? line.slice(1) : [])).join("\n");
}

function fileCalls(part: string): Call[] {
  const [, verb, path = ""] = /^\s*\*\*\* (\w+) File:(.*)/.exec(part) ?? [];
  if (!verb) return [];
  const write = (to: string) => ({ name: "Write", input: { file_path: to, content: linesWith(["+"], part) } });
  if (verb === "Add") return [write(path.trim())];
  const [before, after] = [linesWith(["-", " "], part), linesWith(["+", " "], part)];
  const edit = { name: "Edit", input: { file_path: path.trim(), old_string: before, new_string: after } };
  const movedTo = /^[ \t]*\*\*\* Move to:(.*)/m.exec(part)?.[1]?.trim();
  return movedTo ? [edit, write(movedTo)] : [edit];
}

/** A patch is one Write or Edit for each file in it. */
export function patchCalls(patch: string): Call[] {
  return patch.split(/^(?=[ \t]*\*\*\* (?:Add|Update|Delete) File:)/m).flatMap(fileCalls);
}
