import { inMegabytes, LIMITS } from "../system/limits.ts";
import { bytesOf } from "./transitions.ts";
import type { RunEvent } from "./types.ts";

/** The events of one attempt that have yet to be written. */
export class EventBuffer {
  #events: RunEvent[] = [];
  #room = LIMITS.runEventBytes;

  get isEmpty(): boolean {
    return this.#events.length === 0;
  }

  add(event: RunEvent): void {
    if (this.#room < 0) return;
    const last = this.#events.at(-1);
    // A model sends a few letters at a time.
    const goesOn = event.type === "text" && last?.type === "text" && last.agent === event.agent;
    this.#room -= bytesOf(goesOn ? event.text : event);
    if (this.#room < 0) {
      const reason = `its events have passed the limit of ${inMegabytes(LIMITS.runEventBytes)}, and the rest are left out`;
      this.#events.push({ type: "truncated", reason });
    } else if (goesOn) last.text = `${String(last.text)}${String(event.text)}`;
    else this.#events.push({ ...event });
  }

  take(): RunEvent[] {
    return this.#events.splice(0);
  }
}
