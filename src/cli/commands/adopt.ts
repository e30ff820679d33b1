import { API } from "../../hub/items.ts";
import { PEER_NAMES, peerNamed } from "../../library/peers/names.ts";
import { adopt } from "../../sync/adopt/adopt.ts";
import type { Adopted } from "../../sync/adopt/intake.ts";
import { LoadoutError } from "../../system/errors.ts";
import { shellWord } from "../../system/shell-words.ts";
import { plural } from "../../system/text.ts";
import { groupBy } from "../../system/values.ts";
import { inDisplayOrder, toolName } from "../../targets/catalogue.ts";
import { itemArguments, resolveTools } from "../arguments.ts";
import { countByKind } from "../show-changes.ts";
import { exitCodeOf, nameSome, problemsJson, showProblems } from "../show-problems.ts";
import { oneLine, table } from "../terminal.ts";
import type { Context } from "./context.ts";

const FEW = 5;
const MOST_REASONS = 10;

type AdoptContext = Context<{ from?: string; dryRun?: boolean }>;

/** `--from` names another manager or, failing that, a tool. */
async function adoptFrom({ host, terminal, flags, args }: AdoptContext) {
  const options = { ...flags, items: itemArguments(args) };
  const progress = terminal.progress("Adopting");
  if (flags.from === undefined) return adopt(host, options, progress);
  const peer = peerNamed(flags.from);
  if (peer) return (await import("../../library/peers/move-in.ts")).moveIn(host, peer, options, progress);
  const [from, ...others] = await resolveTools(host, flags, [flags.from]).catch((error: unknown) => {
    if (error instanceof LoadoutError && error.code === "usage")
      error.details.hint = `${error.details.hint} Other managers are ${PEER_NAMES.join(", ")}.`;
    throw error;
  });
  return adopt(host, { ...options, from: others.length > 0 ? undefined : from }, progress);
}

function nextStepFor({ name, model }: Adopted): string {
  const [use, test] = [`use ${shellWord(model ?? "")}`, `test ${shellWord(name)}`];
  return oneLine(
    model ? `\`loadout provider ${use}\` points every tool at it.` : `\`loadout provider ${test}\` lists its models.`,
  );
}

export async function adoptCommand(context: AdoptContext): Promise<number> {
  const { terminal, flags } = context;
  const report = await adoptFrom(context);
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

  const merged = adopted.filter(({ kind, sources }) => kind !== "permissions" && sources.length > 1).length;
  const count = plural(adopted.length, "item") + (merged > 0 ? ` (${merged} of them merged from equal copies)` : "");
  const providers = adopted.filter(({ kind }) => kind === API);
  const next = adopted.length > providers.length ? " Next: `loadout sync`." : "";
  const done = flags.dryRun ? `Would adopt ${count}.` : `Adopted ${count}.${next}`;
  terminal.print([
    adopted.length > 0 ? done : exitCodeOf(report) === 0 ? "Nothing new to adopt." : "Nothing was adopted.",
  ]);
  if (providers.length > 0 && !flags.dryRun)
    terminal.print(["No tool was switched.", ...terminal.some(providers, FEW, (one) => `  ${nextStepFor(one)}`)]);
  return exitCodeOf(report);
}
