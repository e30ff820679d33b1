export function duration(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return `${ms >= 10 ? Math.round(ms) : Number(ms.toFixed(1))} ms`;
}

export const memory = (bytes: number) => `${Math.max(1, Math.round(bytes / 2 ** 20))} MB`;

export const count = (tokens: number) => tokens.toLocaleString("en-US");
export const dollars = (amount: number | null) =>
  amount === null
    ? "?"
    : amount > 0 && amount < 0.005
      ? "<$0.01"
      : `${amount < 0 ? "-" : ""}$${Math.abs(amount).toFixed(2)}`;
