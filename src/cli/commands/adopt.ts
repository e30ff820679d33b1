import { adopt } from "../../sync/adopt/adopt.ts";
import { plural } from "../../system/text.ts";
import { groupBy } from "../../system/values.ts";
import { inDisplayOrder, toolName } from "../../targets/catalogue.ts";
import { itemArguments } from "../arguments.ts";
import { countByKind } from "../show-changes.ts";
import { exitCodeOf, nameSome, problemsJson, showProblems } from "../show-problems.ts";
import { oneLine, table } from "../terminal.ts";
import type { Context } from "./context.ts";

const FEW = 5;
const MOST_REASONS = 10;

export async function adoptCommand({
  host,
  terminal,
  flags,
  args,
}: Context<{ from?: string; dryRun?: boolean }>): Promise<number> {
  const report = await adopt(host, { ...flags, items: itemArguments(args) }, terminal.progress("Adopting"));
  const { adopted, skipped } = report;
  terminal.json({ adopted, ...problemsJson(report, true), skipped });

  const { dim, green } = terminal.color;
  const rows =
    adopted.length <= FEW || flags.verbose
      ? adopted.map(({ item, action, sources }) => [
          oneLine(item),
          `${green(action === "create" ? "new" : "edit")} from ${sources.map((path) => terminal.path(path)).join(", ")}`,
        ])
      : inDisplayOrder(adopted.flatMap(({ from }) => from)).map((tool) => [
          toolName(tool),
          green(countByKind(adopted.flatMap(({ item, from }) => (from.includes(tool) ? item : [])))),
        ]);
  terminal.print(table(rows));
  terminal.print(
    terminal.some([...groupBy(skipped, ({ reason }) => reason)], MOST_REASONS, ([reason, group]) =>
      dim(
        `skipped ${nameSome(
          terminal,
          group.map(({ item }) => item),
        )}: ${terminal.text(reason)}`,
      ),
    ),
  );
  showProblems(terminal, report, true);

  const merged = adopted.filter(({ sources }) => sources.length > 1).length;
  const count = plural(adopted.length, "item") + (merged > 0 ? ` (${merged} of them merged from equal copies)` : "");
  const done = flags.dryRun ? `Would adopt ${count}.` : `Adopted ${count}. Next: \`loadout sync\`.`;
  terminal.print([
    adopted.length > 0 ? done : exitCodeOf(report) === 0 ? "Nothing new to adopt." : "Nothing was adopted.",
  ]);
  return exitCodeOf(report);
}
