import { runPart } from "../isolated.mjs";

// The network stays, since the window is installed from npm's registry. Chromium is kept from resolving any name.
export const benchApp = (options) => runPart([], new URL("run.mjs", import.meta.url), options);
