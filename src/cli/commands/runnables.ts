import { promptListing, skillListing } from "../../runtime/listings.ts";
import type { Health } from "../../runtime/types.ts";
import type { Problem } from "../../system/errors.ts";
import { withOwnRuntime } from "../own-runtime.ts";
import { versionLines } from "../show-health.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { oneLine, table, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

type Row = Pick<Health, "versions"> & { cells: string[] };

function show(terminal: Terminal, rows: Row[], errors: Problem[], none: string): number {
  const lines = table(rows.map(({ cells }) => cells.map(oneLine)));
  const notes = (row: Row) => versionLines(row).map((text) => terminal.color.dim(`  ${text}`));
  terminal.print(rows.length > 0 ? lines.flatMap((line, at) => [line, ...notes(rows[at]!)]) : [none]);
  showProblems(terminal, { errors });
  return exitCodeOf({ errors });
}

export async function listSkillsCommand(context: Context): Promise<number> {
  const { skills, errors } = await withOwnRuntime(context, skillListing);
  context.terminal.json({ skills, ...problemsJson({ errors }) });
  const rows = skills.map(({ name, scope, type, trusted, description, versions }) => ({
    cells: [name, trusted ? scope : `${scope}, not trusted`, type, description],
    versions,
  }));
  return show(
    context.terminal,
    rows,
    errors,
    "No callable skills. `loadout new skill NAME --callable python` starts one.",
  );
}

export async function listPromptsCommand(context: Context): Promise<number> {
  const { prompts, errors } = await withOwnRuntime(context, promptListing);
  context.terminal.json({ prompts, ...problemsJson({ errors }) });
  const rows = prompts.map(({ name, scope, parameters, description, versions }) => ({
    cells: [name, scope, `(${parameters.join(", ")})`, description],
    versions,
  }));
  const faults = prompts.flatMap(({ path, error }) => (error ? { path, ...error } : []));
  return show(context.terminal, rows, [...errors, ...faults], "No prompts. `loadout new prompt NAME` starts one.");
}
