import { type Block, blocksOf, commandsOf, isHubFile } from "./pages.ts";

/** The commands and blocks that no walk runs, by how they start. Their `loadout` commands are still checked. */
export const NOT_RUN: [page: string, start: string, reason: string][] = [
  ["README.md", "npm start", "it installs and builds the checkout; .ci/run runs it, and test/ui shows the demo"],
  ["README.md", "npm install", "it needs the registry; .ci/try-installs installs the package"],
  ["README.md", "npm test", "it would run this test"],
  ["docs/cost.md", "LOADOUT_TEST_FIGURES=1 npm test", "it is a part of this suite"],
  ["docs/deployment.md", "sudo ", "it changes the machine; test/serving checks the units and runs their lines"],
  ["docs/export.md", "claude plugin", "another program's command; test/export checks the plugin"],
  ["docs/window.md", "loadout ui --install", "it downloads the webview; test/ui/window.test.ts installs it offline"],
];

export const isListed = (page: string, text: string) =>
  NOT_RUN.some(([listed, start]) => listed === page && text.startsWith(start));

/** Each command of a shell block, or any other block whole. */
export const stepsOf = (block: Block) => (block.language === "sh" ? commandsOf(block) : [block.text]);

/** What a page's walk has to run, by block. Hub files have a test of their own. */
export const examplesOf = (page: string) =>
  blocksOf(page)
    .filter((block) => block.language !== "" && !isHubFile(block))
    .map((block) => ({ block, steps: stepsOf(block).filter((step) => !isListed(page, step)) }))
    .filter(({ steps }) => steps.length > 0);
