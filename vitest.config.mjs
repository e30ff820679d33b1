import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Workers mostly wait for the processes that they start, and those at times for a timer or the disk.
    maxWorkers: availableParallelism() + 1,
    // A process of its own would cost each file nearly a second, to start and to load the source again.
    isolate: false,
    setupFiles: ["test/support/each-file.ts"],
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
