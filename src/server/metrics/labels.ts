import { maskText } from "../../hub/tokens.ts";

const MOST_VALUES = 200;
const LONGEST_VALUE = 100;
const OTHER = "other";

/** The values that one label has had. Each makes series that stay for good, so there is an end to them. */
export class LabelValues {
  readonly #known = new Map<string, string>();

  /** `isReal` is false while a value may be no more than what some caller has typed. */
  of(value: string, isReal = true): string {
    if (isReal && this.#known.size < MOST_VALUES && !this.#known.has(value))
      this.#known.set(value, maskText(value).slice(0, LONGEST_VALUE));
    return this.#known.get(value) ?? OTHER;
  }
}
