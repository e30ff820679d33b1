import { warn } from "../../system/run.ts";
import type { HookVerdict } from "../published.ts";
import type { Agent } from "../types.ts";
import type { HookEvent, Hooks } from "./hooks.ts";

const MOST_REFUSALS = 8;

/** A user's stop hook, which cannot keep an agent going for ever. `isRepeat` says that it has refused the last stop. */
export function limitedStop(
  name: string,
  hook: (event: HookEvent<"stop">, isRepeat: boolean) => Promise<HookVerdict | void>,
): Hooks["stop"] {
  const refusals = new WeakMap<Agent, number>();
  return async (event) => {
    const count = refusals.get(event.agent) ?? 0;
    const verdict = await hook(event, count > 0);
    const isHeeded = verdict?.block && count < MOST_REFUSALS;
    refusals.set(event.agent, isHeeded ? count + 1 : 0);
    if (isHeeded) return verdict;
    if (verdict?.block) warn(event.run, `${name} has refused ${MOST_REFUSALS} stops in a row, and is overruled`);
  };
}
