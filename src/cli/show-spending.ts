import type { Dimension } from "../cost/spend/dimensions.ts";
import type { Figures } from "../cost/spend/figures.ts";
import type { PriceSource } from "../cost/spend/pricing.ts";
import type { Spending, SpendingRow } from "../cost/spend/spending.ts";
import { plural } from "../system/text.ts";
import { unique } from "../system/values.ts";
import { count, dollars } from "./figures.ts";
import { nameSome } from "./show-problems.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const MOST_MODELS = 5;

const duration = (ms: number | null) => (ms === null ? "-" : ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export function priceOf({ price, unpriced }: Pick<Figures, "price" | "unpriced">): string {
  if (price === null) return unpriced.requests > 0 ? "unknown" : "-";
  return dollars(price) + (unpriced.requests > 0 ? " + ?" : "");
}

const COLUMNS: Record<string, (figures: Figures) => string> = {
  REQUESTS: ({ requests }) => count(requests),
  FAILED: ({ failed }) => count(failed),
  FRESH: ({ tokens }) => count(tokens.fresh),
  "CACHE READ": ({ tokens }) => count(tokens.cacheRead),
  "CACHE WRITE": ({ tokens }) => count(tokens.cacheWrite),
  OUTPUT: ({ tokens }) => count(tokens.output),
  LATENCY: ({ latency }) => duration(latency.ms),
  PRICE: priceOf,
};

function tableOf(terminal: Terminal, { by, rows, total }: Spending): string[] {
  const { dim, bold } = terminal.color;
  const label = (row: SpendingRow, key: Dimension) =>
    key === "project" && row.project ? terminal.path(row.project) : oneLine(row[key] ?? "-");
  const labels = [
    by.map((key) => key.toUpperCase()),
    ...rows.map((row) => by.map((key) => label(row, key))),
    by.map((_, index) => (index === 0 ? "Total" : "")),
  ];
  const isEmpty = (heading: string) =>
    (heading === "FAILED" && total.failed === 0) || (heading === "LATENCY" && total.latency.ms === null);
  const columns = Object.entries(COLUMNS).flatMap(([heading, show]) => {
    const cells = [heading, ...rows.map(show), show(total)];
    const width = cells.reduce((most, { length }) => Math.max(most, length), 0);
    return isEmpty(heading) ? [] : [cells.map((cell) => cell.padStart(width))];
  });
  const lines = table(labels.map((cells, line) => [...cells, ...columns.map((column) => column[line]!)]));
  return [dim(lines[0]), ...lines.slice(1, -1), bold(lines.at(-1))];
}

const nameOf = ({ provider, model }: PriceSource) => (provider ? `${provider}/` : "") + (model ?? "an unnamed model");

function notesOf(terminal: Terminal, { prices, total: { unpriced, price } }: Spending): string[] {
  const named = (basis: PriceSource["basis"]) =>
    nameSome(terminal, unique(prices.filter((one) => one.basis === basis).map(nameOf)), MOST_MODELS);
  const [unknown, byMaker] = [named("unknown"), named("maker")];
  const guesses = prices.flatMap(({ earlier, ...source }) =>
    earlier
      ? oneLine(`${nameOf(source)} would come to ${dollars(earlier.price)} at the prices of ${earlier.entry}.`)
      : [],
  );
  return [
    unpriced.requests > 0 &&
      `The price leaves out ${plural(unpriced.requests, "request")} with ${count(unpriced.tokens)} known tokens.`,
    unknown && `No price is known for ${unknown}. State one under \`prices\` in loadout.yaml.`,
    ...guesses,
    byMaker && `Priced as by the model's maker, since the provider's own price is not known: ${byMaker}.`,
    price !== null && "These are list prices in US dollars. On a subscription, they are not what you pay.",
  ].flatMap((note) => note || []);
}

export function spendingLines(terminal: Terminal, spending: Spending): string[] {
  const range = `from ${spending.since} to ${spending.until}`;
  if (spending.rows.length === 0) return [`No requests ${range}, in the proxy's log or the tools' transcripts.`];
  const notes = [`Requests ${range}.`, ...notesOf(terminal, spending)];
  return [...tableOf(terminal, spending), "", ...notes.map((note) => terminal.color.dim(note))];
}
