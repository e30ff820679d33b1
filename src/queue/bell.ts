import { onAbort } from "../system/waiting.ts";

/** Wakes one waiter. A ring while nobody waits is kept for the next. */
export class Bell {
  #hasRung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.();
  };

  /** False if the time has passed, or `signal` has aborted, without a ring. */
  async wait(ms: number, signal?: AbortSignal): Promise<boolean> {
    if (!this.#hasRung) {
      const woken = new Promise<void>((wake) => (this.#wake = wake));
      const timer = setTimeout(this.#wake!, ms);
      const stopListening = signal && onAbort(signal, this.#wake!);
      await woken;
      clearTimeout(timer);
      stopListening?.();
    }
    const hasRung = this.#hasRung;
    this.#hasRung = false;
    return hasRung;
  }
}
