import { loopbackOnly, runPart } from "../isolated.mjs";

export const benchAgent = (options) => runPart(loopbackOnly() ?? [], new URL("run.mjs", import.meta.url), options);
