import { watch, type Watcher } from "../../sync/watch.ts";
import { itemArguments } from "../arguments.ts";
import { exitCodeOf, showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";
import { planJson, showSync } from "./sync.ts";

export async function watchCommand({ host, terminal, flags, args }: Context): Promise<number> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  const watcher: Watcher = {
    onReport(report) {
      // A stream that never ends cannot be one document, so each sync is one line.
      if (flags.json) process.stdout.write(`${JSON.stringify(planJson(report))}\n`);
      showSync(terminal, report, true);
    },
    onProblem: (problem) => showProblems(terminal, { errors: [problem] }),
    onReady: (hubs) =>
      terminal.message([`Watching ${hubs.map((dir) => terminal.path(dir)).join(", ")}. Ctrl-C stops.`]),
  };
  const failure = await watch(host, { ...flags, items: itemArguments(args) }, watcher, stop.signal);
  return exitCodeOf(failure ?? {});
}
