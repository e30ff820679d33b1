import { createHash } from "node:crypto";
import { LoadoutError } from "./errors.ts";

/** `token_limit` makes a skill's model call or prompt raise `TokenLimitExceededError`. */
const RATED = ["summarize", "mcp", "api", "token_limit"] as const;
export type InjectedKind = (typeof RATED)[number];

/** A number from 0 up to 1, the same for the same words. */
export const seededShare = (...words: (string | number)[]) =>
  createHash("sha1").update(words.join("\0")).digest().readUInt32BE() / 2 ** 32;

function refusal(typed: string, fault: string): LoadoutError {
  const hint = `Write KIND:RATE, with ${RATED.join(", ")} and a rate from 0 to 1, or context_window:TOKENS.`;
  return new LoadoutError("usage", `cannot inject "${typed}": ${fault}`, { hint });
}

/** The failures that one run was asked to meet. */
export class Injection {
  readonly seed: number;
  /** Replaces every window that is larger. */
  readonly window: number | undefined;
  readonly #rates = new Map<string, number>();
  readonly #draws = new Map<string, number>();

  constructor(wishes: string[] = [], seed = 0) {
    this.seed = seed;
    for (const typed of wishes.flatMap((list) => list.split(",")).filter((wish) => wish.trim() !== "")) {
      const [, name = "", digits, percent] = /^\s*([\w-]+)\s*[:=]\s*(\d*\.?\d+)(%?)\s*$/.exec(typed) ?? [];
      const kind = name.toLowerCase().replaceAll("-", "_");
      const value = Number(digits) / (percent ? 100 : 1);
      if (digits === undefined) throw refusal(typed, "it has no number after a colon");
      if (kind === "context_window") {
        if (percent || !Number.isSafeInteger(value) || value < 1) throw refusal(typed, "that is no number of tokens");
        this.window = value;
      } else if (!RATED.includes(kind as InjectedKind)) throw refusal(typed, `${name} is no kind of failure`);
      else if (value > 1) throw refusal(typed, "the rate is above 1");
      else this.#rates.set(kind, value);
    }
  }

  /** Such a run says nothing of how well a version does, and is not served from a cache. */
  get isActive(): boolean {
    return this.#rates.size > 0 || this.window !== undefined;
  }

  /** Whether this attempt is to fail. Each `subject` has draws of its own, so parallel work repeats too. */
  strikes(kind: InjectedKind, subject = ""): boolean {
    const rate = this.#rates.get(kind);
    if (!rate) return false;
    const key = `${kind} ${subject}`;
    const draw = this.#draws.get(key) ?? 0;
    this.#draws.set(key, draw + 1);
    return seededShare(this.seed, key, draw) < rate;
  }
}
