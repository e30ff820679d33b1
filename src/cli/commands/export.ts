import { exportItems, type ExportOptions } from "../../library/export/export.ts";
import { shellWord } from "../../system/shell-words.ts";
import { itemArguments } from "../arguments.ts";
import { countByKind } from "../show-changes.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";

const MOST_LOSSES = 10;

export function exportCommand({ host, terminal, flags, args }: Context<Partial<ExportOptions>>): number {
  const format = flags.format!;
  const { notes, path, text, definitions } = exportItems(host, { ...flags, format, items: itemArguments(args) });
  const { exported, losses } = notes;
  terminal.json(definitions ?? { format, path: path ?? null, exported, losses, ...problemsJson(notes), text });
  if (text !== undefined) terminal.print([text.trimEnd()]);

  // The output may be on stdout, so losses are messages here.
  const loss = terminal.color.yellow("loss");
  terminal.message(
    terminal.some(
      losses,
      MOST_LOSSES,
      ({ item, field, reason }) => `${loss} ${terminal.text(`${item}: ${field}: ${reason}`)}`,
    ),
  );
  showProblems(terminal, notes);
  if (path !== undefined) {
    const next = format === "plugin" ? ` Try it: \`claude --plugin-dir ${shellWord(terminal.text(path))}\`.` : "";
    terminal.print([`Exported ${countByKind(exported.map(({ item }) => item))} to ${terminal.path(path)}.${next}`]);
  }
  return exitCodeOf(notes);
}
