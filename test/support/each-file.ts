import { afterAll, vi } from "vitest";
import { AT_FILE_END } from "./file-end.ts";

afterAll(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  for (const end of AT_FILE_END.toReversed()) await end();
});
