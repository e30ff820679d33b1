import { loopbackOnly, runPart } from "../isolated.mjs";

export const benchRuntime = (options) => runPart(loopbackOnly() ?? [], new URL("run.mjs", import.meta.url), options);
