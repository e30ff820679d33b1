import { expect, test } from "vitest";
import { ALL_TOOLS, hub, json } from "../support/items.ts";
import type { Files, Machine } from "../support/machine.ts";
import { CLIENT_IDS, type ClientId } from "./driver.ts";
import { acknowledgeGeminiAgent, describeSynced, MCP_SERVER, toolName } from "./scenario.ts";

const itemsFor = (scope: string): Files => ({
  "skills/deploy/SKILL.md": `---\nname: deploy\ndescription: ${scope}.skill\n---\n\nDeploy.\n`,
  "mcp/servers.yaml": json({ files: { command: "node", args: [MCP_SERVER, `${scope}_tool`] } }),
  "rules/style.md": `${scope}.rule\n`,
  "agents/reviewer.md": `---\nname: reviewer\ndescription: ${scope}.agent\n---\n\nReview the change.\n`,
  "commands/mend.md": `---\ndescription: Mend it\n---\n\n${scope}.command\n`,
});

function prepare(m: Machine): void {
  m.write({ ...hub("~/.loadout", ALL_TOOLS, itemsFor("user")), ...hub(".loadout", ALL_TOOLS, itemsFor("project")) });
  m.json("sync");
  acknowledgeGeminiAgent(m, "reviewer");
}

/** How often the user's and the project's may be in the request. */
const SENT = { user: ["1 0"], project: ["0 1"], both: ["1 1"], neither: ["0 0"], either: ["1 0", "0 1"] };
type Winners = Partial<Record<"skill" | "agent" | "command", keyof typeof SENT>>;

/** Where the project's item does not simply win, and the items whose clash sync has to report beside the rule's. */
const EXCEPTIONS: Partial<Record<ClientId, Winners & { reported: string[] }>> = {
  "claude-code": { skill: "user", command: "user", reported: ["command/mend", "skill/deploy"] },
  // Codex sends no skill's description. Like OpenCode, it merges the two servers' entries key by key.
  codex: { skill: "neither", command: "neither", reported: ["command/mend", "mcp/files", "skill/deploy"] },
  "gemini-cli": { command: "neither", reported: ["command/mend"] },
  opencode: { skill: "either", reported: ["mcp/files", "skill/deploy"] },
  "copilot-cli": { agent: "user", command: "user", reported: ["agent/reviewer", "command/mend"] },
  pi: { agent: "neither", reported: [] },
};

const MEND = { name: "mend", args: "it" };

describeSynced("a user's and a project's item of the same name", prepare, (scenario) => {
  test.for(CLIENT_IDS)("%s takes the project's, or sync says that it will not", async (client) => {
    const { reported = [], ...exceptions } = EXCEPTIONS[client] ?? {};
    const winners = { skill: "project", agent: "project", command: "project", rule: "both", ...exceptions } as const;
    const { tools, text } = await scenario.turn(client, MEND);
    for (const [kind, winner] of Object.entries(winners)) {
      const counts = ["user", "project"].map((scope) => text.split(`${scope}.${kind}`).length - 1);
      expect(SENT[winner], kind).toContain(counts.join(" "));
    }
    expect(tools.filter((tool) => /(user|project)_tool/.test(tool))).toEqual(
      client === "pi" ? [] : [toolName(client, "files", "project_tool")],
    );
    const clashes = scenario.losses.filter(({ target, field }) => target === client && field === "name");
    expect(clashes.map(({ item }) => item).sort()).toEqual([...reported, "rule/style"].sort());
  });

  test("codex lists both skills", async () => {
    await scenario.expectSent("codex", { "/deploy/SKILL.md": 2 }, MEND);
  });
});
