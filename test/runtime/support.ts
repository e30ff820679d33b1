import { onTestFinished } from "vitest";
import { standalone } from "../../src/runtime/standalone.ts";
import { CLI, type Machine } from "../support/machine.ts";

/** A runtime in the test's own process, on the machine's hubs. Its servers, skills and sandbox are real. */
export function runtimeOn(m: Machine, narrowing = {}) {
  const host = {
    home: m.home,
    cwd: m.project,
    platform: process.platform,
    env: m.env,
    program: [process.execPath, CLI],
  };
  const { runtime, close } = standalone(host, narrowing);
  onTestFinished(close);
  return runtime;
}
