import { errorCode, type Problem, toProblem } from "../system/errors.ts";
import type { Terminal } from "./terminal.ts";

export const problemJson = ({ path, line, message, hint }: Problem) => ({ path, line: line ?? null, message, hint });

export function showProblem(terminal: Terminal, label: string, { path, line, message, hint }: Problem): string[] {
  const where = path === "" ? "" : `${terminal.place(path, line)}: `;
  return [`${label} ${where}${terminal.text(message)}`, ...(hint ? [`  ${terminal.text(hint)}`] : [])];
}

/** For a command that fails outright. `empty` has the other keys of its JSON. Returns the exit code. */
export function showFailure(terminal: Terminal, error: unknown, empty?: object): number {
  const path = error instanceof Error && "path" in error && typeof error.path === "string" ? error.path : "";
  const problem = toProblem(error, path);
  terminal.json({ ...empty, errors: [problemJson(problem)] });
  terminal.message(showProblem(terminal, terminal.color.red("error"), problem));
  return errorCode(error) === "usage" ? 2 : 1;
}
