/** Hands out names that are all different, and none of which is reserved. */
export class Names {
  readonly #taken: Set<string>;
  readonly #counts = new Map<string, number>();
  readonly #separator: string;
  readonly #longest: number;

  constructor(separator: string, reserved: Iterable<string> = [], longest = Infinity) {
    this.#taken = new Set(reserved);
    this.#separator = separator;
    this.#longest = longest;
  }

  take(wanted: string): string {
    const stem = wanted.slice(0, this.#longest);
    let [name, count] = [stem, this.#counts.get(stem) ?? 1];
    while (this.#taken.has(name)) {
      const ending = `${this.#separator}${++count}`;
      name = stem.slice(0, this.#longest - ending.length) + ending;
    }
    this.#counts.set(stem, count);
    this.#taken.add(name);
    return name;
  }
}

/** The words of an identifier for `name`. `lead` goes first where they could not stand alone. */
export function wordsFor(name: string, lead: string, isReserved: (words: string[]) => boolean): string[] {
  const words: string[] = name.match(/[A-Za-z0-9]+/g) ?? [];
  return words.length === 0 || /^\d/.test(words[0]!) || isReserved(words) ? [lead, ...words] : words;
}
