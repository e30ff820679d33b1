import { expect, test } from "vitest";
import { rowsOf } from "../cost/history.ts";
import { agent, hub, json, skill } from "../support/items.ts";
import { CLIENT_IDS, type ClientId, runClient } from "./driver.ts";
import { CALLS, mcpCall } from "./guard-calls.ts";
import type { ToolCall } from "./mock-model.ts";
import { describeSynced, MCP_SERVER } from "./scenario.ts";

const task = { prompt: "Review.", description: "A test" };

const SKILL_CALLS: Partial<Record<ClientId, ToolCall>> = {
  "claude-code": { name: "Skill", args: { skill: "pdf" } },
  "gemini-cli": { name: "activate_skill", args: { name: "pdf" } },
  opencode: { name: "skill", args: { name: "pdf" } },
  "qwen-code": { name: "skill", args: { skill: "pdf" } },
  "copilot-cli": { name: "skill", args: { skill: "pdf" } },
};

/** Each waits for its subagent, which therefore gets the model's next call. Codex does not wait. */
const AGENT_CALLS: Partial<Record<ClientId, ToolCall>> = {
  "claude-code": { name: "Agent", args: { subagent_type: "reviewer", run_in_background: false, ...task } },
  "gemini-cli": { name: "invoke_agent", args: { agent_name: "reviewer", prompt: task.prompt } },
  opencode: { name: "task", args: { subagent_type: "reviewer", ...task } },
  "qwen-code": { name: "agent", args: { subagent_type: "reviewer", run_in_background: false, ...task } },
  "copilot-cli": { name: "task", args: { agent_type: "reviewer", name: "review", mode: "sync", ...task } },
};

const KEEPS_COMMANDS: ClientId[] = ["claude-code", "codex", "gemini-cli", "copilot-cli"];

const FILES = hub("~/.loadout", CLIENT_IDS.join(", "), {
  "mcp/servers.yaml": json({ "my-db": { command: "node", args: [MCP_SERVER, "run_query"] } }),
  "skills/pdf/SKILL.md": skill("pdf"),
  "skills/idle/SKILL.md": skill("idle"),
  "agents/reviewer.md": agent("reviewer"),
  "commands/explain.md": "---\ndescription: Explain a file\n---\n\nExplain $ARGUMENTS.\n",
});

describeSynced(
  "uses, in the transcripts that the real clients write",
  (m) => m.write(FILES),
  (scenario) => {
    test.each(CLIENT_IDS)("%s", async (client) => {
      const m = scenario.machine;
      const query = client === "pi" ? [] : [mcpCall(client, "my-db", "run_query")];
      const delegation = AGENT_CALLS[client] ? [AGENT_CALLS[client], ...query] : [];
      const calls = [
        ...query,
        SKILL_CALLS[client] ?? CALLS[client].read(m.path("~/.agents/skills/pdf/SKILL.md")),
        CALLS[client].shell("loadout mcp call my-db run_query"),
        ...delegation,
        ...(client === "gemini-cli" ? [{ name: "complete_task", args: { result: "Done." } }] : []),
      ];
      const run = await runClient(client, {
        home: m.home,
        cwd: m.project,
        command: { name: "explain", args: "this" },
        calls,
        args: client === "claude-code" ? ["--allowedTools", "Bash,Skill,mcp__my-db"] : [],
      });
      expect(run.exit, run.stdout + run.stderr).toBe(0);

      const bill = m.json(`cost --targets ${client}`);
      const rows = rowsOf(bill, client);
      // The model answers once after its last call, and a subagent does too unless it ends with a call.
      const requests = calls.length + (delegation.length > 0 && client !== "gemini-cli" ? 2 : 1);
      expect(bill.targets[0].usage).toEqual({ days: 30, sessions: 1, requests, inputTokens: requests });
      expect(rows["skill/pdf"]).toMatchObject({ uses: 1, idle: 0, usedIn: [m.project], usedBy: [] });
      expect(rows["skill/idle"]).toMatchObject({ uses: 0, idle: 1 });
      expect(rows["command/explain"].uses).toBe(KEEPS_COMMANDS.includes(client) ? 1 : null);
      if (client === "pi") return;
      const [uses, usedBy] = delegation.length > 0 ? [3, ["reviewer"]] : [2, []];
      expect(rows["mcp/my-db"]).toMatchObject({ uses, usedBy, tools: [{ name: "run_query", uses }] });
      expect(rows["agent/reviewer"].uses).toBe(usedBy.length);
    });
  },
);
