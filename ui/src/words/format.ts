import { LOCALES, useWords, words } from "./language.ts";

const SPANS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** As in "A, B and C", which is how the core's messages have it. */
const ENGLISH_LIST = new Intl.ListFormat("en-GB");

function formats(locale: string) {
  const number = (options?: Intl.NumberFormatOptions) => {
    const format = new Intl.NumberFormat(locale, options);
    return (value: number) => format.format(value);
  };
  const date = (options: Intl.DateTimeFormatOptions) => (time: string | number) =>
    new Date(time).toLocaleString(locale, options);
  const dollars = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
  const [cents, fractions] = [number(dollars), number({ ...dollars, maximumSignificantDigits: 2 })];
  const [rounded, tenths] = [number({ maximumFractionDigits: 0 }), number({ maximumFractionDigits: 1 })];
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
  return {
    count: rounded,
    short: number({ notation: "compact", maximumFractionDigits: 1 }),
    percent: number({ style: "percent" }),
    money: (value: number) => (value > 0 && value < 0.01 ? fractions : cents)(value),
    duration: (ms: number) => (ms >= 1000 ? `${tenths(ms / 1000)} s` : `${(ms < 10 ? tenths : rounded)(ms)} ms`),
    /** Of YYYY-MM-DD. */
    day: date({ month: "short", day: "numeric", timeZone: "UTC" }),
    moment: date({ dateStyle: "medium", timeStyle: "medium" }),
    ago(time: string | number) {
      const since = Date.now() - new Date(time).getTime();
      const [unit, size] = SPANS.find(([, ms]) => since >= ms) ?? ["second", Infinity];
      return relative.format(-Math.floor(since / size), unit);
    },
    list: (parts: readonly string[]) => (locale === LOCALES.zh ? parts.join("、") : ENGLISH_LIST.format(parts)),
  };
}

const FORMATS = words(formats(LOCALES.en), formats(LOCALES.zh));

export const useFormat = () => useWords(FORMATS);
