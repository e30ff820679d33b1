import { expect, test } from "vitest";
import { runConformance } from "./conformance.mjs";

// The suite itself needs Node 22. `.ci/run` runs this file on Node 24.
const canRun = Number.parseInt(process.versions.node) >= 22;

test.runIf(canRun)("the official conformance suite passes through the gateway, on one upstream process", async () => {
  expect(await runConformance()).toEqual({
    "2025-11-25": { passed: 30, total: 30, failed: [], upstreams: 1 },
    "2026-07-28": { passed: 37, total: 37, failed: [], upstreams: 1 },
  });
});
