import { isAbsolute } from "node:path";
import { locateHubs, type Narrowing, projectRootAt } from "../../hub/locate.ts";
import { LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append, cached, groupBy } from "../../system/values.ts";
import { READERS } from "../usage/readers.ts";
import { countOnce, LONGEST_DELAY_MS } from "./count-once.ts";
import { dayOf, type Dimension, startOfDay } from "./dimensions.ts";
import { type Figures, figuresOf } from "./figures.ts";
import type { ModelCall } from "./model-call.ts";
import { addPrices, type PriceSource, statedPrices } from "./pricing.ts";
import { proxied } from "./proxied.ts";
import { addSwitchedProviders } from "./switched.ts";
import { teamCalls } from "./team.ts";
import { transcribed } from "./transcribed.ts";

const DEFAULT_DAYS = 30;
/** The two records of a request can lie on either side of midnight. */
const MARGIN_MS = 4 * LONGEST_DELAY_MS;

export interface SpendingOptions extends Narrowing {
  by: readonly Dimension[];
  /** The first and the last day. */
  since?: string;
  until?: string;
  days?: number;
  targets?: string[];
  /** Leaves out the tools' transcripts. */
  isLogOnly?: boolean;
}

export type SpendingRow = Partial<Record<Dimension, string | null>> & Figures;

export interface Spending {
  since: string;
  until: string;
  by: readonly Dimension[];
  rows: SpendingRow[];
  total: Figures;
  prices: PriceSource[];
  errors: Problem[];
  warnings: Problem[];
}

function daysOf({ days = DEFAULT_DAYS, until = dayOf(Date.now()), ...options }: SpendingOptions) {
  const { since = dayOf(startOfDay(until, 1 - days)) } = options;
  if (since > until) throw new LoadoutError("usage", `the first day, ${since}, is after the last, ${until}`);
  return { since, until };
}

/** A session in a subfolder counts for its project. */
function addProjects(host: Host, calls: ModelCall[]): void {
  const roots = new Map<string, string | undefined>();

  for (const call of calls) {
    const { project } = call;
    if (project && isAbsolute(project))
      call.project = cached(roots, project, () => projectRootAt(host, project)) ?? project;
  }
}

/** By day where that is asked for, and then the dearest first. */
function rowsOf(calls: ModelCall[], by: readonly Dimension[]): SpendingRow[] {
  const valuesOf = (call: ModelCall) => by.map((key) => (key === "day" ? dayOf(call.at) : (call[key] ?? null)));
  const rows = [...groupBy(calls, (call) => valuesOf(call).join("\0")).values()].map((group): SpendingRow => {
    const values = valuesOf(group[0]!);
    return { ...Object.fromEntries(by.map((key, index) => [key, values[index]])), ...figuresOf(group) };
  });
  return rows.sort(
    (a, b) => (a.day ?? "").localeCompare(b.day ?? "") || (b.price ?? 0) - (a.price ?? 0) || b.requests - a.requests,
  );
}

/** What the proxy's log, the team's in Redis and the clients' transcripts hold, with each request counted once. It writes nothing. */
export async function spendingOf(host: Host, options: SpendingOptions): Promise<Spending> {
  const { by, targets } = options;
  const { since, until } = daysOf(options);
  const [start, end] = [startOfDay(since), startOfDay(until, 1)];
  const root = options.project ? locateHubs(host, options)[0]?.root : undefined;
  const [errors, warnings]: [Problem[], Problem[]] = [[], []];
  const echoes: ModelCall[] = [];
  for (const tool of Object.keys(options.isLogOnly ? {} : READERS).filter((id) => targets?.includes(id) ?? true))
    append(echoes, await transcribed(host, tool, start - MARGIN_MS, warnings));
  const ofOthers = await teamCalls(host, start - MARGIN_MS, end + MARGIN_MS, warnings);
  function* records() {
    yield* proxied(host, start - MARGIN_MS, end + MARGIN_MS, errors);
    yield* ofOthers;
  }
  const inRange = countOnce(records(), echoes).filter(
    ({ at, tool = "" }) => at >= start && at < end && (targets?.includes(tool) ?? true),
  );
  if (root || by.includes("project")) addProjects(host, inRange);
  const calls = root ? inRange.filter(({ project }) => project === root) : inRange;
  addSwitchedProviders(host, options.config, calls);
  const prices = addPrices(calls, statedPrices(host, options.config, errors));
  return { since, until, by, rows: rowsOf(calls, by), total: figuresOf(calls), prices, errors, warnings };
}
