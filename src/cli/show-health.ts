import type { RuntimePolicy } from "../hub/runtime-policy.ts";
import type { HealthReport } from "../runtime/services/health-report.ts";
import type { Health } from "../runtime/types.ts";
import { sumBy } from "../system/values.ts";
import { duration, memory } from "./figures.ts";
import { showProblems } from "./show-problems.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const percent = (share: number) => `${Number((share * 100).toFixed(1))}%`;

function compactionOf({ auto_compaction, compaction_threshold, context_window_limit, summarizer }: RuntimePolicy) {
  const window = context_window_limit ? `the window, which is at most ${context_window_limit} tokens` : "the window";
  if (!auto_compaction) return `Compaction: off; what passes ${window} is refused.`;
  return `Compaction: at ${percent(compaction_threshold)} of ${window}${summarizer ? `; summaries by ${summarizer}` : ""}.`;
}

export function versionLines({ versions = [] }: Pick<Health, "versions">): string[] {
  const total = sumBy(versions, ({ weight }) => weight);
  const isCanary = versions.length > 1;
  return versions.flatMap(({ version, weight, calls, errors }) => {
    const share = isCanary && total > 0 ? `, ${percent(weight / total)} of callers` : "";
    const record = calls > 0 ? `${errors} of ${calls} calls failed (${percent(errors / calls)})` : "no calls yet";
    return isCanary || calls > 0 ? oneLine(`version ${version}${share}: ${record}`) : [];
  });
}

function notesOf(terminal: Terminal, health: Health): string[] {
  const { red, yellow, dim } = terminal.color;
  const { message, path, line, hint } = health.error ?? {};
  const place = path ? dim(` (${terminal.place(path, line)})`) : "";
  return [
    ...(message ? [`${red("error")} ${terminal.text(message)}${place}`] : []),
    ...(hint ? [dim(terminal.text(hint))] : []),
    ...health.warnings.map((warning) => `${yellow("warning")} ${terminal.text(warning)}`),
    ...versionLines(health).map((text) => dim(text)),
  ].map((note) => `  ${note}`);
}

export function showHealth(terminal: Terminal, { items, policy, errors }: HealthReport): void {
  const { green, red, dim } = terminal.color;
  const rows = items.map(({ item, status, latency_ms, memory_bytes, detail, dependencies }) => [
    oneLine(item),
    (status === "ready" ? green : red)(status),
    latency_ms === undefined ? "" : duration(latency_ms),
    memory_bytes === undefined ? "" : memory(memory_bytes),
    dim(oneLine([detail, dependencies && `needs ${dependencies.join(", ")}`].filter(Boolean).join("; "))),
  ]);
  const ready = items.filter(({ status }) => status === "ready").length;
  terminal.print([
    ...table(rows).flatMap((row, at) => [row, ...notesOf(terminal, items[at]!)]),
    items.length > 0
      ? `${ready} of ${items.length} ready.`
      : "No hub here has an API, a server, a callable skill or a prompt.",
    oneLine(compactionOf(policy)),
  ]);
  showProblems(terminal, { errors });
}
