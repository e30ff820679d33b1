import { afterAll, onTestFinished } from "vitest";
import { standalone } from "../../src/runtime/standalone.ts";
import { hostOf } from "../support/host.ts";
import type { Machine } from "../support/machine.ts";

/** A runtime in the test's own process, on the machine's hubs. Its servers, skills and sandbox are real. */
export function runtimeOn(m: Machine, narrowing = {}) {
  const { runtime, close } = standalone(hostOf(m), narrowing);
  onTestFinished(close);
  return runtime;
}

/** The same for all the tests of a suite, after which the machine goes too. */
export function suiteRuntimeOn(m: Machine) {
  const { runtime, close } = standalone(hostOf(m), {});
  afterAll(() => close().finally(() => m.dispose()));
  return runtime;
}
