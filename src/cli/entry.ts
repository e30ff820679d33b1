import { version } from "../../package.json";

const [command = "", ...rest] = process.argv.slice(2);
const isAnswered = () =>
  command === "search" && (require("./quick-search.cjs") as typeof import("./quick-search.ts")).quickSearch(__filename);

// The program proper is a file of its own, so that asking for the version does not load it.
if (rest.length === 0 && ["--version", "-V"].includes(command)) process.stdout.write(`${version}\n`);
else if (!isAnswered()) (require("./main.cjs") as typeof import("./main.ts")).main(__filename);
