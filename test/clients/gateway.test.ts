import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { agent, ALL_TOOLS, hub, json } from "../support/items.ts";
import type { Machine } from "../support/machine.ts";
import { type ClientId, runClient, type RunOptions } from "./driver.ts";
import { CALLS, mcpCall, UNGUARDED } from "./guard-calls.ts";
import { describeSynced, MCP_CLIENTS, toolName } from "./scenario.ts";

const EVERYTHING = fileURLToPath(
  new URL("node_modules/@modelcontextprotocol/server-everything/dist/index.js", import.meta.url),
);
const everything = (expose: string, more = {}) => ({ command: "node", args: [EVERYTHING], expose, ...more });
const OPENCODE = "~/.config/opencode/opencode.json";

function prepare(m: Machine): void {
  const mine = { listed: everything("gateway", { env: { PROOF: "${MY_API_KEY}" } }), shelled: everything("skill") };
  m.write({
    ...hub("~/.loadout", ALL_TOOLS, {
      "mcp/servers.yaml": json({ ...mine, found: everything("search") }),
      "permissions.yaml": "deny: [mcp__found__get-sum]\nallow: [mcp__listed]\n",
      "hooks/hooks.yaml": json({
        guard: { event: "PreToolUse", matcher: "mcp__listed__get-sum", command: "echo HOOK_SAYS_NO >&2; exit 2" },
      }),
      "skills/greet/skill.yaml": json({
        description: "Greets",
        input: { required: ["name"], properties: { name: { type: "string" } } },
        env: { WORD: "${GREETING}" },
      }),
      "skills/greet/main.mjs": `import { Skill } from "loadout/skill";
        export default class extends Skill { execute({ name }) { return process.env.WORD + ", " + name; } }`,
      "agents/reader.md": agent("reader", "tools: Read, mcp__listed\ndisallowedTools: mcp__listed__get-env"),
    }),
    "~/.claude/settings.json": json({ permissions: { deny: ["mcp__listed__get-tiny-image"] } }),
    [OPENCODE]: json({ tools: { "listed_get-resource-*": false } }),
  });
  Object.assign(m.env, { MY_API_KEY: "proof-of-variable", GREETING: "Well met" });
}

describeSynced("a real server behind the gateway", prepare, (scenario) => {
  // Codex asks about a tool that may write, and saves the answer in the server's entry.
  beforeAll(() => scenario.machine.edit("~/.codex/config.toml", /$/, 'default_tools_approval_mode = "approve"\n'));
  afterAll(() => void scenario.machine.run("stop"));

  async function run(client: ClientId, options: Partial<RunOptions>) {
    const { home, project, env } = scenario.machine;
    const result = await runClient(client, { home, cwd: project, env, ...options });
    expect(result.exit, result.stdout + result.stderr).toBe(0);
    return result;
  }

  test.for(MCP_CLIENTS)(
    "%s calls its tools as gateway and as search, and a callable skill, and the guards hold",
    async (client) => {
      const name = (tool: string) => (client === "codex" ? tool.replaceAll("-", "_") : tool);
      const call = (tool: string, args = {}) => ({ ...mcpCall(client, "loadout", name(tool)), args });
      const sum = { a: 20, b: 22 };
      const { tools, results } = await run(client, {
        // Claude Code has only the hub's allow, renamed, for the listed tools.
        args:
          client === "claude-code"
            ? ["--allowedTools", "mcp__loadout__search_tools,mcp__loadout__call_tool,mcp__loadout__skill__greet"]
            : UNGUARDED[client],
        calls: [
          call("listed__get-env"),
          call("search_tools", { query: "echo a message" }),
          call("call_tool", { name: "found__echo", arguments: { message: "through search" } }),
          call("listed__get-sum", sum),
          call("call_tool", { name: "found__get-sum", arguments: sum }),
          call("skill__greet", { name: "Ada" }),
        ],
      });
      const [env, found, echoed, hooked, denied, greeted] = results;
      expect(greeted).toContain("Well met, Ada");
      expect(env).toMatch(/PROOF\W+proof-of-variable/);
      expect(found).toContain("found__echo");
      expect(echoed).toContain("Echo: through search");
      expect(hooked).toContain("HOOK_SAYS_NO");
      expect(denied).toMatch(/Denied by the permission rule|get-sum of mcp\/found is not allowed/);
      expect(results.join()).not.toContain("is 42");
      expect(tools).toContain(toolName(client, "loadout", "listed__echo"));
      expect(tools.filter((tool) => /tiny.image|get.resource.|found__|shelled/.test(tool))).toEqual([]);
    },
  );

  test("a Claude Code subagent keeps its limits under the new names", async () => {
    const { tools } = await run("claude-code", { args: ["--agent", "reader"] });
    expect(tools).toContain("mcp__loadout__listed__echo");
    expect(tools.filter((tool) => /get-env|call_tool|Bash/.test(tool))).toEqual([]);
  });

  test("pi, which has no MCP, calls a tool by the command in its skill", async () => {
    const [, launcher] = /run `(.+)` in its place/.exec(scenario.machine.read("~/.agents/skills/shelled/SKILL.md"))!;
    const calls = [CALLS.pi.shell(`${launcher} mcp call shelled echo '{"message": "from pi"}'`)];
    const { text, results } = await run("pi", { calls, env: {} });
    expect(text).toContain("<name>shelled</name>");
    expect(results[0]).toContain("Echo: from pi");
  });
});
