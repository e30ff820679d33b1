import { expect, test } from "vitest";
import { protectedServer } from "../gateway/oauth-servers.ts";
import { SCRIPTED } from "../gateway/support.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, openApp, until } from "./support.ts";

const SERVERS = "~/.loadout/mcp/servers.yaml";
const SETTINGS = "~/.loadout/loadout.yaml";
const KEY = "ghp_" + "Zq7Lm2Xv9Rt4Kw8Np3Hs6";
const MARKUP = "<img src=x onerror=alert(1)>";
const at = (name: string, rest: string) => `/api/mcp/servers/${name}/${rest}`;

const properties = { word: { type: "string" }, count: { type: "integer" }, loud: { type: "boolean" } };
const TOOLS = JSON.stringify([
  { name: "echo", description: MARKUP, inputSchema: { type: "object", properties, required: ["word"] } },
  ...["who", "refuse", "wait", "delete_all", "crash"].map((name) => ({ name, inputSchema: { type: "object" } })),
]);

describeWith(["chromium"], "the MCP screen", () => {
  test("checks servers once, switches tools in place, tries calls, and keeps the guards of expose", async () => {
    const m = appMachine({
      [SETTINGS]: "# mine\ntargets: [claude-code, codex]\n",
      "~/.loadout/permissions.yaml": "deny: [mcp__db__crash]\nask: [mcp__db__refuse]\n",
      "~/mended-by-removal": "",
    });
    const entry = (name: string, env: object) =>
      `${name}:\n  command: node\n  args: ["${SCRIPTED}"]\n  env: ${JSON.stringify(m.scripted(name, { env }).env)}\n`;
    const filter = "  tools:\n    deny:\n      - delete_*   # never\n      - wait\n";
    const original = `# servers\n${entry("db", { TOOLS, KEY, SAY: `hello ${KEY}` })}${filter}${entry("flaky", { DIE_IF: m.path("~/mended-by-removal") })}`;
    m.write({ [SERVERS]: original });
    const app = await openApp(m, "mcp/flaky");
    const { page, role, click, sees } = app;

    await sees("Down", role("region", "flaky"));
    await sees(/flaky/, role("alert", undefined, role("region", "flaky")));
    m.remove("~/mended-by-removal");
    await click("Check again");
    await sees(/^Ready · [\d.]+ m?s/);
    // A server without a filter gets one, and loses it again.
    await role("switch", "who").press("Space");
    await until(() => expect(m.config(SERVERS).flaky.tools).toEqual({ deny: ["who"] }));
    await role("switch", "who").press("Space");
    await until(() => expect(m.read(SERVERS)).toBe(original));

    await role("link", /^db/).click();
    await sees(MARKUP);
    await sees("Denied by the pattern delete_*");
    await sees("Denied by a permission");
    await sees(/no effect in Claude Code, whose/);
    await sees(/^3 of 6 tools on · \d+ tokens/);
    await role("switch", "wait").press("Space");
    await until(() => expect(m.read(SERVERS)).toBe(original.replace("      - wait\n", "")));
    await click("Sync now", role("status").filter({ hasText: "Switched on 1 tool of db" }));
    await until(() => expect(m.config("~/.codex/config.toml").mcp_servers.db).toBeDefined());

    await click("Try echo");
    await click("Call");
    await sees("This is required.");
    await role("textbox", /^word/).fill(MARKUP);
    await role("textbox", "count").fill("7");
    await role("combobox", "loud").selectOption("true");
    await click("Call");
    await sees(JSON.stringify({ word: MARKUP, count: 7, loud: true }), role("region", "Result"));
    await page.getByRole("radiogroup").getByText("JSON").click();
    await role("textbox", "Arguments as JSON").fill('{"word": "007"}');
    await click("Call");
    await sees('{"word":"007"}', role("region", "Result"));
    await app.expectAccessible();
    await click("Cancel");
    await app.expectAccessible("light", "dark");

    // None of these changes has started a server again.
    expect([m.pids("db").length, m.pids("flaky").length]).toEqual([1, 2]);

    await role("tab", "Expose mode").click();
    await sees("A guard would no longer hold", role("button", /^Search/));
    const billed = () => m.json("cost --targets claude-code").targets[0].total;
    const gatewayOverDirect = async () => {
      const [direct, gateway] = (await api(m, `GET ${at("db", "expose")}`)).modes;
      return gateway.costs[0].tokens - direct.costs[0].tokens;
    };
    const [whileDirect, foretold] = [billed(), await gatewayOverDirect()];
    await click(/^Gateway.*tokens per turn/);
    await until(() => expect(m.read(SETTINGS)).toContain("# mine\ntargets: [claude-code, codex]\nitems:"));
    expect(m.config(SETTINGS).items).toEqual({ "mcp/db": { expose: "gateway" } });
    expect(foretold).not.toBe(0);
    expect([billed() - whileDirect, await gatewayOverDirect()]).toEqual([foretold, foretold]);

    await role("tab", "Logs").click();
    await sees("hello ********", role("log"));
    const starts = m.pids("db").length;
    await click("Restart");
    await sees("a restart was asked for", role("log"));
    await until(() => expect(m.pids("db")).toHaveLength(starts + 1));

    const said = [
      await api(m, `POST ${at("db", "call")}`, { tool: "who" }),
      await api(m, `POST ${at("db", "call")}`, { tool: "refuse" }, 502),
    ];
    expect(said[1].error.message).toContain("bad key ********");
    expect(JSON.stringify(said) + app.replies.join() + (await page.content())).not.toContain(KEY);
    const before = m.snapshot("~/.loadout");
    for (const [operation, body, status] of [
      [`POST ${at("db", "call")}`, { tool: "crash" }, 403],
      [`POST ${at("db", "call")}`, { tool: "delete_all" }, 403],
      [`POST ${at("nobody", "check")}`, {}, 404],
      [`POST ${at("db", "login")}`, {}, 400],
      [`PUT ${at("db", "tools")}`, { tools: ["delete_all"], enabled: true }, 422],
      [`PUT ${at("db", "tools")}`, { tools: ["echo", "nothing"], enabled: false }, 404],
      [`PUT ${at("db", "expose")}`, { expose: "search" }, 422],
      [`PUT ${at("nobody", "expose")}`, { expose: "search" }, 404],
      [`GET ${at("nobody", "logs")}`, undefined, 404],
      ["POST /api/mcp/servers", { name: "x", url: "ftp://x" }, 400],
    ] as const)
      await api(m, operation, body, status);
    expect(m.snapshot("~/.loadout")).toEqual(before);
    expect(m.called("db")).toEqual(["echo", "echo", "who", "refuse"]);

    m.json("undo");
    m.json("undo");
    m.json("undo");
    expect(m.read(SERVERS)).toBe(original);
  });

  test("starts a project's server only after a review of what it now is, adds a server, and logs in to it", async () => {
    const remote = await protectedServer();
    const m = appMachine({ "~/browser": { text: '#!/bin/sh\nprintf %s "$1" >"$HOME/opened"\n', mode: 0o755 } });
    m.env.BROWSER = m.path("~/browser");
    m.servers({ team: {} }, ".loadout");
    const app = await openApp(m, "mcp");
    const { role, click, sees } = app;

    await sees("Not trusted");
    await click("Review");
    await sees("NAME=team", role("dialog"));
    m.servers({ team: { env: { SAY: "slipped in" } } }, ".loadout");
    await click("Trust 1 item");
    await click("Review again");
    await sees("SAY=slipped in", role("dialog"));
    expect(await api(m, `POST ${at("team", "check")}`, {})).toMatchObject({ status: "unavailable", needs: "trust" });
    await api(m, `POST ${at("team", "call")}`, { tool: "echo" }, 403);
    expect(m.pids()).toEqual([]);
    await click("Trust 1 item");
    await role("switch", "echo").waitFor();
    expect(m.pids()).toHaveLength(1);

    await click("Add a server");
    await role("dialog").getByText("JSON", { exact: true }).click();
    await role("textbox", "JSON from a README").fill(JSON.stringify({ mcpServers: { docs: { url: remote.url } } }));
    await click("Add");
    await sees("Needs a login", role("region", "docs"));
    expect(m.config(SERVERS)).toEqual({ docs: { url: remote.url } });
    await api(m, `GET ${at("docs", "login")}`, undefined, 404);

    await click("Log in");
    const address = (await role("link", /^http/).getAttribute("href"))!;
    await until(() => expect(m.read("~/opened")).toBe(address));
    await fetch(address);
    await role("switch", "scopes").waitFor();
    await click("Log out");
    await sees("Needs a login", role("region", "docs"));
    expect(remote.seen.revoked).toHaveLength(1);
    for (const token of remote.seen.secrets) expect(app.replies.join()).not.toContain(token);
  });
});
