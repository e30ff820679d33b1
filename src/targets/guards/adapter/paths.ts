import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { thisTool } from "./header.ts";
import type { Check, Payload } from "./types.ts";

export const besideAdapter = (path: string) => resolve(dirname(fileURLToPath(import.meta.url)), path);

export const absolute = (cwd: string, path: string) =>
  resolve(
    cwd,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );

export function projectOf({ cwd }: Payload): string {
  if (thisTool.projectFromHere !== null) return besideAdapter(thisTool.projectFromHere);
  // In a tool that does not set the variable itself, it may be left over from an outer Claude Code.
  return (thisTool.setsProjectDir && process.env.CLAUDE_PROJECT_DIR) || cwd;
}

/** A file that is yet to be written is where its nearest folder really is. */
function withReal(path: string): string[] {
  let present = path;
  while (!existsSync(present) && present !== dirname(present)) present = dirname(present);
  try {
    return [path, resolve(realpathSync(present), relative(present, path))];
  } catch {
    return [path];
  }
}

/** Any word of a shell line may be tested as a path, and a rule with many stars is slow on a long one. */
const isTooLongForAFile = (path: string) => path.length > 4096 || /[^/\\]{256}/.test(path);

/** Each way to spell a path from where a rule starts, with and without links. */
export function spellingsOf(path: string, from: Check["from"], payload: Payload): string[] {
  const project = projectOf(payload);
  const here = [project, payload.cwd];
  const starts = { root: ["/"], home: [homedir()], project: [project], here, anywhere: here }[from ?? "here"];
  const full = absolute(payload.cwd, path.replace(/^\$(?:HOME|\{HOME\})/, "~"));
  const targets = isTooLongForAFile(full) ? [] : withReal(full);
  const spellings = starts
    .flatMap(withReal)
    .flatMap((start) => targets.map((one) => relative(start, one).replaceAll(sep, "/")));
  // The folders that hold the project are left out, or a rule that names one would deny every file.
  return from === "anywhere" ? spellings.map((one) => one.replace(/^(?:\.\.\/)+/, "")) : spellings;
}
