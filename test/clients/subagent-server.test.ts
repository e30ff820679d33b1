import { expect, test } from "vitest";
import { age, claudeSessions, server } from "../cost/history.ts";
import { agent, json } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { programOf, runClient } from "./driver.ts";

describeWith([programOf("claude-code")], "a server that one subagent uses", () => {
  test("goes to that subagent, which can call it, and leaves the main agent's request", async () => {
    const m = machine({
      "~/.claude.json": json({ mcpServers: { tracker: { ...server("tracker"), alwaysLoad: true } } }),
      "~/.claude/agents/triager.md": agent("triager"),
    });
    age(m);
    m.write(claudeSessions(m, { by: "triager", calls: () => [["mcp__tracker__get_ticket"]] }));
    const { targets, warnings, losses } = m.json("optimize subagent:mcp/tracker");
    expect([targets[0].before > 2000, targets[0].after < 100, warnings, losses]).toEqual([true, true, [], []]);

    const delegation = { subagent_type: "triager", prompt: "Triage.", description: "A test", run_in_background: false };
    const { text, results } = await runClient("claude-code", {
      home: m.home,
      cwd: m.project,
      args: ["--allowedTools", "mcp__tracker"],
      calls: [
        { name: "Agent", args: delegation },
        { name: "mcp__tracker__get_ticket", args: { project: "a/b", ticket: 7 } },
      ],
    });
    expect([text.includes("triager"), text.includes("get_ticket")]).toEqual([true, false]);
    expect(results[0]).toContain("The sample's get_ticket got");
  });
});
