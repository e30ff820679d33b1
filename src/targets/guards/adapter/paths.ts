import { realpathSync } from "node:fs";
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

function withReal(path: string): string[] {
  try {
    return [path, realpathSync(path)];
  } catch {
    return [path];
  }
}

/** Each way to spell a path from where a rule starts, with and without links. */
export function spellingsOf(path: string, from: Check["from"], payload: Payload): string[] {
  const project = projectOf(payload);
  const starts = { root: ["/"], home: [homedir()], project: [project], here: [project, payload.cwd] }[from ?? "here"];
  const targets = withReal(absolute(payload.cwd, path.replace(/^\$(?:HOME|\{HOME\})/, "~")));
  return starts.flatMap(withReal).flatMap((start) => targets.map((one) => relative(start, one).replaceAll(sep, "/")));
}
