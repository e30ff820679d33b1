// Started by launch.mjs, off the network. Exits 1 if a program failed to do the job.
import { medianTimes } from "../figures.mjs";
import { FailedRun } from "../measure.mjs";
import { printConditions, printTable } from "../print.mjs";
import { loadout } from "../programs.mjs";
import { EMPTY_NODE } from "../search.mjs";
import { accuracyOnServers, accuracyOnToolE } from "./accuracy.mjs";
import { BLOCK, callLatency, MCP_CALL, MCP_SERVE, warmCalls } from "./calls.mjs";
import { memoryOf } from "./memory.mjs";
import { MCP_HUB, MCPORTER } from "./servers.mjs";
import * as targets from "./targets.mjs";
import { residentTokens } from "./tokens.mjs";

const { runs, withPeers, toole, node } = JSON.parse(process.argv[2]);
const { percent } = targets;

const printFigures = (title, head, figures, cellsOf) =>
  printTable(
    title,
    head,
    Object.entries(figures).map(([name, figure]) => [name, ...cellsOf(figure)]),
  );

/** Each part prints its table, and gives its rows for the table of targets. */
const PARTS = {
  async "resident tokens"() {
    const added = await residentTokens(withPeers);
    const title = "Tokens (o200k) that five servers add to OpenCode's request";
    printFigures(title, ["Way", "Tokens", "Of direct"], added, (count) => [
      count,
      percent((100 * count) / added.direct),
    ]);
    return targets.tokenRows(added);
  },

  async "warm calls"() {
    const rounds = runs * 5;
    const figures = {};
    for (const [name, { samples, failure }] of Object.entries(await warmCalls(rounds, withPeers))) {
      if (samples) figures[name] = medianTimes(samples);
      else if (name === "mcporter" && MCPORTER.wantsNewerNode) console.log(`\nLEFT OUT: mcporter: ${failure}`);
      else throw new FailedRun(`${name}: ${failure}`);
    }
    const title = `One call to a running server, whole process: median of ${rounds}`;
    printFigures(title, ["Program", "Wall / CPU ms", `Against ${EMPTY_NODE}`], figures, ({ wall, cpu }) => [
      `${Math.round(wall)} / ${Math.round(cpu)}`,
      `${(wall / figures[EMPTY_NODE].wall).toFixed(2)} x`,
    ]);
    return targets.warmCallRows(figures[MCP_CALL], figures[EMPTY_NODE]);
  },

  async "call latency"() {
    const blocks = runs * 2;
    const figures = await callLatency(blocks, withPeers);
    const title = `One call of a connected client: ms, over ${blocks * BLOCK} calls`;
    printFigures(title, ["Path", "p50", "p99"], figures, ({ p50, p99 }) => [p50.toFixed(2), p99.toFixed(2)]);
    return targets.latencyRows(figures[MCP_SERVE], figures["mcp-hub"]);
  },

  async memory() {
    const figures = {};
    for (const way of ["direct", "loadout", ...(withPeers ? ["mcp-hub"] : [])]) figures[way] = await memoryOf(way);
    const head = ["Way", "Processes", "RSS MB", "PSS MB"];
    printFigures("Three clients and five servers", head, figures, ({ processes, rss, pss }) =>
      [processes, rss, pss].map(Math.round),
    );
    return targets.memoryRows(figures.loadout, figures.direct);
  },

  async "tool search"() {
    if (!toole) console.log("\nLEFT OUT: tool search on ToolE. Give its file with --toole.");
    const sets = { ...(toole && { ToolE: accuracyOnToolE(toole) }), "model-labelled steps": await accuracyOnServers() };
    const head = ["Queries", "Count", "Tools", "First", "Top five"];
    printFigures("Tool search, on the half of the queries that was held back", head, sets, (set) => {
      return [set.queries, set.tools, percent(set.first), percent(set.topFive)];
    });
    return targets.accuracyRows(sets);
  },

  async conformance() {
    if (!node && Number.parseInt(process.versions.node, 10) < 22) {
      console.log("\nLEFT OUT: the conformance suite, which needs Node 22 or later. Give one with --node.");
      return [];
    }
    const { runConformance } = await import("../../test/gateway/conformance.mjs");
    const results = await runConformance({ node: node ?? process.execPath });
    const title = "The official conformance suite, through the gateway to one shared server";
    printFigures(title, ["Revision", "Passed", "Failed"], results, ({ passed, total, failed }) => [
      `${passed} of ${total}`,
      failed.join(", ") || "none",
    ]);
    return targets.conformanceRows(results);
  },
};

console.log("\nThe gateway\n");
printConditions([loadout(), ...(withPeers ? [MCP_HUB, MCPORTER] : [])]);
const rows = [];
for (const [name, part] of Object.entries(PARTS)) {
  try {
    rows.push(...(await part()));
  } catch (error) {
    console.log(`\nFAILED: ${name}: ${error instanceof FailedRun ? error.message : error.stack}`);
    process.exitCode = 1;
  }
}
printTable("Targets of the gateway", ["Figure", "Target", "Measured", "Verdict"], rows);
