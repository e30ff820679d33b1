import { posix } from "node:path";
import type { ShellUse } from "./types.ts";

const READER =
  /^(?:\.|source|cat|tac|bat|head|tail|less|more|nl|[ef]?grep|rg|sed|awk|cut|sort|diff|cp|jq|base64|xxd|od|strings)$/;
const WRITER = /^(?:rm|rmdir|unlink|shred|mv|tee|touch|truncate)$/;
/** These change only their last argument. */
const COPIER = /^(?:cp|ln|rsync)$/;
const IN_PLACE = /^(?:-[a-zA-Z]{0,3}i|--in-place)/;
/** Each folder makes every later path longer to test. */
const LONGEST_FOLDER = 1024;

const isRooted = (path: string) => /^[/~$]/.test(path);

/** A `cd` may fail or end with its subshell, so a path counts from where the line started too. */
export function noteFile(use: ShellUse, access: "Read" | "Write", path: string): void {
  use[access].add(path);
  if (use.folder && !isRooted(path) && !path.startsWith("-")) use[access].add(posix.join(use.folder, path));
}

function written(program: string, args: string[]): string[] {
  if (COPIER.test(program)) return args.slice(-1);
  const editsInPlace = /^(?:sed|perl)$/.test(program) && args.some((word) => IN_PLACE.test(word));
  return editsInPlace || WRITER.test(program) ? args : [];
}

/** Notes the files that one program plainly reads or changes, and follows `cd`. */
export function noteFiles(use: ShellUse, program: string, args: string[]): void {
  if (READER.test(program)) for (const path of args) noteFile(use, "Read", path);
  for (const path of written(program, args)) noteFile(use, "Write", path);
  if (program !== "cd" && program !== "pushd") return;
  const next = args.at(-1) ?? "~";
  use.folder = (isRooted(next) ? next : posix.join(use.folder, next)).slice(0, LONGEST_FOLDER);
}
