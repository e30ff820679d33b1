import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { FailedRun } from "../measure.mjs";
import { FIVE, loadoutName, mcpHubName } from "./servers.mjs";
import { onStage } from "./stage.mjs";
import { importTypeScript } from "./typescript.mjs";

const { runClient } = await importTypeScript("test/clients/driver.ts");

const probesNamed = (spell) => Object.entries(FIVE).map(([server, { probe }]) => spell(server, probe));

/** What the request has to hold, so that a server that did not arrive cannot pass for a saving. */
const SIGNS = {
  direct: probesNamed((server, tool) => `${server}_${tool}`),
  gateway: probesNamed(loadoutName),
  search: ["loadout_search_tools", "loadout_call_tool"],
  skill: Object.keys(FIVE).map((server) => `${server}/SKILL.md`),
  "mcp-hub": probesNamed(mcpHubName),
};

async function requestTokens({ sandbox: { home, project } }, signs = []) {
  const { body, text, stderr } = await runClient("opencode", { home, cwd: project });
  if (!body.tools) throw new FailedRun(`OpenCode sent no request: ${stderr.trim().slice(0, 200)}`);
  const missing = signs.find((sign) => !text.includes(sign));
  if (missing) throw new FailedRun(`OpenCode's request lacks ${missing}`);
  const prose = body.messages.flatMap(({ content }) => content).map((part) => part.text ?? part);
  return countTokens(prose.join("\n")) + countTokens(JSON.stringify(body.tools));
}

/** By `expose`, and for mcp-hub: the tokens that the five servers add to the real OpenCode's request. */
export const residentTokens = (withPeers) =>
  onStage(async (stage) => {
    const without = await requestTokens(stage);
    const added = {};
    if (withPeers) {
      await onStage(async (beside) => {
        stage.useLoadout({});
        stage.write(".loadout/mcp/servers.yaml", { hub: { url: await beside.useMcpHub(FIVE), type: "sse" } });
        stage.loadout("sync");
        added["mcp-hub"] = (await requestTokens(stage, SIGNS["mcp-hub"])) - without;
      });
    }
    for (const expose of ["direct", "gateway", "search", "skill"]) {
      stage.useLoadout(FIVE, { expose });
      // Sync starts no server, so a skill describes only the tools that have been listed before.
      for (const server of Object.keys(FIVE)) stage.loadout("mcp", "tools", server);
      stage.loadout("sync");
      added[expose] = (await requestTokens(stage, SIGNS[expose])) - without;
    }
    return added;
  });
