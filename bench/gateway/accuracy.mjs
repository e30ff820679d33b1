import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { ECHO, FIVE, loadoutName } from "./servers.mjs";
import { onStage } from "./stage.mjs";
import { importTypeScript } from "./typescript.mjs";

const { toolIndex } = await importTypeScript("src/mcp/tool-search.ts");

/** The search was tuned on the other half. A change of the seed would mix the two. */
const isHeldBack = ({ query }) => hash("sha256", `4:${query}`, "buffer")[0] % 2 === 1;

function accuracy(entries, queries) {
  const search = toolIndex(entries);
  const asked = queries.filter(isHeldBack);
  const ranks = asked.map(({ query, isRight }) => search(query, 5).findIndex(isRight));
  const share = (isHit) => (100 * ranks.filter(isHit).length) / ranks.length;
  const [first, topFive] = [share((rank) => rank === 0), share((rank) => rank >= 0)];
  return { tools: entries.length, queries: asked.length, first, topFive };
}

/** The file is a sample of ToolE (Huang et al., 2023): `{tools: {NAME: DESCRIPTION}, queries: [{query, tool}]}`. */
export function accuracyOnToolE(path) {
  const { tools, queries } = JSON.parse(readFileSync(path, "utf8"));
  return accuracy(
    Object.entries(tools).map(([name, description]) => ({ server: "plugins", tool: { name, description } })),
    queries.map(({ query, tool: right }) => ({ query, isRight: ({ tool }) => tool.name === right })),
  );
}

export const accuracyOnServers = () =>
  onStage(async (stage) => {
    const entries = [];
    for (const [server, program] of Object.entries({ ...FIVE, ...ECHO })) {
      const { tools } = await (await stage.connectTo(program)).listTools();
      entries.push(...tools.map((tool) => ({ server, tool })));
    }
    const lines = readFileSync(new URL("steps.tsv", import.meta.url), "utf8").matchAll(/^(.+)\t(.+)$/gm);
    const queries = [...lines].map(([, query, right]) => ({
      query,
      isRight: ({ server, tool }) => right.split(" ").includes(loadoutName(server, tool.name)),
    }));
    return accuracy(entries, queries);
  });
