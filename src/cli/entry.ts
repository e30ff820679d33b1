import { version } from "../../package.json";

const [command = "", ...rest] = process.argv.slice(2);
const mcpCommand = command === "mcp" ? rest[0] : undefined;

function isAnswered(): boolean {
  if (mcpCommand === "call")
    return (require("./quick-call.cjs") as typeof import("./quick-call.ts")).quickCall(__filename);
  return (
    command === "search" &&
    (require("./quick-search.cjs") as typeof import("./quick-search.ts")).quickSearch(__filename)
  );
}

/** They work on the hub's items, and need no daemon, runtime or bill. */
const TENDING = "adopt undo init eject list targets enable disable use add install update remove switch lint new";

/** Hooks, shells and tools start these all day, so they have builds without the other commands. */
function bundle(): string {
  if (["sync", "status", "diff"].includes(command) && !rest.includes("--watch")) return "everyday.cjs";
  if (TENDING.split(" ").includes(command)) return "tending.cjs";
  return mcpCommand === "exec" || mcpCommand === "serve" ? "serving.cjs" : "main.cjs";
}

function program() {
  const { requireBundle } = require("./bundles.cjs") as typeof import("./bundles.ts");
  return requireBundle(__dirname, bundle()) as typeof import("./main.ts");
}

// The program proper is a file of its own, so that asking for the version does not load it.
if (rest.length === 0 && ["--version", "-V"].includes(command)) process.stdout.write(`${version}\n`);
else if (!isAnswered()) program().main(__filename);
