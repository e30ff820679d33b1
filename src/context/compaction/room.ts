import { RunError } from "../../system/run-errors.ts";
import type { Fitting } from "../types.ts";

/** A reply is given at most half of the window. */
const ceilingOf = ({ window, reserve = 0 }: Fitting) => (reserve ? window - Math.min(reserve, window / 2) : window);

/** The most tokens that go uncompacted. */
export const targetOf = (fitting: Fitting) =>
  Math.floor(Math.min(fitting.window * fitting.threshold, ceilingOf(fitting)));

/** Where the template's `own` tokens are past the target, the values and the reply share what is left. */
export function goalOf(fitting: Fitting, own: number): number {
  if (own <= targetOf(fitting)) return targetOf(fitting);
  const top = own <= ceilingOf(fitting) ? ceilingOf(fitting) : fitting.window;
  return Math.min(fitting.window, Math.floor((own + top) / 2));
}

export function tooMuch(what: string, tokens: number, { window }: Fitting, hint: string): RunError {
  const message = `${what} ${tokens} tokens, and the window has ${window}`;
  return new RunError("TokenLimitExceededError", message, { hint, data: { tokens, window } });
}
