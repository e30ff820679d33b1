import { expect, test } from "vitest";
import { server } from "../cost/history.ts";
import { json, skill, token } from "../support/items.ts";
import { STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, openApp, until } from "./support.ts";

describeWith(["chromium"], "the first run", () => {
  test("with no tool it starts an empty hub, and with tools it adopts what it showed as one step", async () => {
    const m = appMachine({ ".git/HEAD": "" });
    const files = () => m.snapshot("~", { skip: ["~/.local"] });
    const app = await openApp(m);
    await app.sees("No AI coding tool was found");
    await app.click("Start an empty hub");
    await app.sees("Your hub is ready.");
    expect([m.has("~/.loadout/loadout.yaml"), m.has(".loadout")]).toEqual([true, false]);
    await app.click("Undo", app.role("status"));
    await until(() => expect(m.has("~/.loadout")).toBe(false));

    m.remove(".git");
    m.git("init --quiet");
    const servers = json({ mcpServers: { handbook: { ...server("handbook"), env: { API_TOKEN: token() } } } });
    m.write({
      "~/.claude.json": servers,
      "~/.gemini/settings.json": servers,
      "~/.claude/skills/deploy/SKILL.md": skill("deploy", "Deploy on Fridays."),
      "~/.gemini/skills/deploy/SKILL.md": skill("deploy", "Never on Fridays."),
      "~/.claude/agents/README.md": "About these agents.\n",
      ".claude/skills/tides/SKILL.md": skill("tides"),
    });
    const start = files();
    await app.go("welcome");
    await app.sees("Welcome to Loadout");
    const gemini = app.role("article", "Gemini CLI");
    await app.sees("tokens on every request", gemini);
    const { total } = m.json("cost --targets gemini-cli").targets[0];
    expect(await gemini.innerText()).toMatch(new RegExp(`≈${total}\\s+tokens[^]*Skills\\s+1\\s+MCP servers\\s+1`));
    await app.sees("2 equal copies merged", app.role("row", /handbook/));
    await app.click("1 access token goes to the secret store");
    await app.sees("HANDBOOK_API_TOKEN");
    await app.click("1 skipped");
    await app.sees("It is not a subagent");
    await app.click("Compare them");
    await app.sees("Never on Fridays.");
    await app.role("button", "Adopt 1 item").waitFor();
    await app.role("radio", "Gemini CLI").check();
    await app.role("checkbox", "Also adopt this project's own 1 item").check();
    await app.expectAccessible("light", "dark");

    const [user] = (await api(m, "GET /api/adopt")).hubs;
    m.edit("~/.gemini/skills/deploy/SKILL.md", "Never", "Seldom");
    await api(m, "POST /api/adopt", { hubs: [{ scope: "user", id: user.id }] }, 409);
    await api(m, "POST /api/adopt?scope=user", { hubs: [{ scope: "project" }] }, 400);
    await app.sees("Seldom on Fridays.");
    m.edit("~/.gemini/skills/deploy/SKILL.md", "Seldom", "Never");
    await app.sees("Never on Fridays.");
    expect(files()).toEqual(start);

    await app.click("Adopt 3 items");
    await app.role("link", "Review the sync").waitFor();
    expect(m.read("~/.loadout/skills/deploy/SKILL.md")).toBe(skill("deploy", "Never on Fridays."));
    expect(m.read(".loadout/skills/tides/SKILL.md")).toBe(skill("tides"));
    expect(m.config("~/.loadout/mcp/servers.yaml").handbook.env.API_TOKEN).toBe("${secret:HANDBOOK_API_TOKEN}");
    expect(files()).toMatchObject(start);
    // The copy that was not picked is still there, to be settled.
    await app.role("link", "Settle it in Sync").waitFor();
    expect(app.replies.join()).not.toContain(token());

    await app.go("sync");
    await app.click("Move it out: mcp/handbook");
    await app.role("region", "Access tokens in your tools' files").waitFor({ state: "detached" });
    expect(m.filesWith(token())).toEqual(m.filesWith(token(), STATE));

    const { runs } = await api(m, "GET /api/history");
    await api(m, "POST /api/undo", { runs: runs.map(({ id }: any) => id) });
    expect([runs.map(({ command }: any) => command), files()]).toEqual([["sync", "adopt"], start]);
  });
});
