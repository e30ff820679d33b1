interface Entry<T> {
  value: T;
  uses: number;
  timer?: NodeJS.Timeout;
}

/** Keeps things from one request to the next, and closes those that nobody has used for a while. */
export class Expiring<T extends { close(): unknown }> {
  readonly #entries = new Map<string, Entry<T>>();
  readonly #idleMs: number;
  readonly #most: number;

  constructor(idleMs: number, most: number) {
    this.#idleMs = idleMs;
    this.#most = most;
  }

  /** The thing under `key`, which counts as in use until `done` is aborted. */
  use(key: string, done: AbortSignal, make: () => T): T;
  use(key: string, done: AbortSignal): T | undefined;
  use(key: string, done: AbortSignal, make?: () => T): T | undefined {
    const entry: Entry<T> | undefined = this.#entries.get(key) ?? (make && { value: make(), uses: 0 });
    if (!entry) return undefined;
    this.#entries.delete(key);
    const unused = this.#entries.size >= this.#most && [...this.#entries].find(([, { uses }]) => uses === 0);
    if (unused) this.delete(unused[0]);
    this.#entries.set(key, entry);
    clearTimeout(entry.timer);
    entry.uses += 1;
    const release = () => {
      if (--entry.uses === 0 && this.#entries.get(key) === entry)
        entry.timer = setTimeout(() => this.delete(key), this.#idleMs).unref();
    };
    if (done.aborted) release();
    else done.addEventListener("abort", release, { once: true });
    return entry.value;
  }

  clear(): void {
    for (const key of this.#entries.keys()) this.delete(key);
  }

  delete(key: string): void {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    clearTimeout(entry?.timer);
    entry?.value.close();
  }
}
