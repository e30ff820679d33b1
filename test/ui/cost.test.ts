import { expect, test } from "vitest";
import { prose, skillsIn } from "../cost/bill-fixtures.ts";
import { age, type Call, geminiSessions, server } from "../cost/history.ts";
import { json } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, openApp, until } from "./support.ts";

const GEMINI = "~/.gemini/settings.json";
const shown = (tokens: number) => tokens.toLocaleString("en");

describeWith(["chromium"], "the Cost screen", () => {
  test("it shows the bill that `cost` gives, and applies advice with a measured after and an undo", async () => {
    const m = appMachine(skillsIn("~/.claude/skills", 40, (index) => prose(index, 1000)));
    // It writes beside a tool's skills whenever it starts, and then fails, so that no cache spares the next bill.
    const starts = m.path("~/.claude/skills/starts");
    const noisy = { command: "node", args: ["-e", "require('fs').appendFileSync(process.argv[1], 'x')", starts] };
    m.write({ [GEMINI]: json({ mcpServers: { browser: server("browser"), tracker: server("tracker"), noisy } }) });
    age(m);
    m.write(geminiSessions(m, { calls: (): Call[] => [["mcp_tracker_get_ticket"]] }));
    const original = m.read(GEMINI);
    const app = await openApp(m, "cost");
    let bills = 0;
    app.page.on("request", (request) => void (bills += Number(request.url().includes("/api/cost"))));

    await app.sees("The skill list of Claude Code is full");
    await app.sees("mcp/noisy is left out of the totals");
    const asked = bills;
    const printed = m.json("cost");
    const gemini = printed.targets.find(({ id }: any) => id === "gemini-cli");
    const inChart = () =>
      app.role("row", /^Gemini CLI/, app.role("table", "Tokens on every request")).getByRole("cell");
    expect(await inChart().first().textContent()).toBe(`≈${shown(gemini.total)}`);
    const use = app.role("region", "Cost against use");
    await app.sees("never used", use);
    expect(await use.innerText()).toMatch(/Large and idle\s+MCP server\s+browser\s+[\d,]+\s+never used\s*$/);
    await app.click("Tools of mcp/tracker");
    expect(
      await app
        .role("row", /^get_ticket /)
        .getByRole("cell")
        .nth(2)
        .textContent(),
    ).toBe("12");
    await app.expectAccessible("light", "dark");

    const card = app.role("article", "Turn browser into a skill");
    const [{ tokens: saved }] = printed.advice.find(({ id }: any) => id === "skill:mcp/browser").saves;
    const cells = ["Gemini CLI", shown(gemini.total), shown(gemini.total - saved), `−${shown(saved)}`];
    expect(await card.getByRole("cell").allTextContents()).toEqual(cells);
    await api(m, "POST /api/optimize", { advice: [{ id: "skill:mcp/browser", stamp: "other" }] }, 409);
    await api(m, "POST /api/optimize", { advice: [{ id: "skill:mcp/nothing" }] }, 400);
    await api(m, "GET /api/cost?days=0", undefined, 400);
    expect([m.has("~/.loadout"), m.has(starts), bills]).toEqual([false, true, asked]);

    await app.click("Apply 1 recommended");
    const outcome = app.role("status").filter({ hasText: "counted again" });
    await card.waitFor({ state: "detached" });
    expect(m.config("~/.loadout/loadout.yaml").items["mcp/browser"].expose).toBe("skill");
    expect(Object.keys(m.config(GEMINI).mcpServers)).toEqual(["tracker", "noisy"]);
    const { total } = (await api(m, "GET /api/cost")).targets.find(({ id }: any) => id === "gemini-cli");
    expect(await outcome.getByRole("cell").allTextContents()).toEqual([
      "Gemini CLI",
      shown(gemini.total),
      shown(total),
      `−${shown(gemini.total - total)}`,
    ]);
    expect(await inChart().first().textContent()).toBe(`≈${shown(total)}`);

    await app.click("Undo", outcome);
    await card.waitFor();
    expect([m.read(GEMINI), m.has("~/.loadout")]).toEqual([original, false]);
    await app.click(/^Apply: Drop \d+ unused tools of tracker in Gemini CLI/);
    await until(() => expect(m.config(GEMINI).mcpServers.tracker.excludeTools).toContain("search_tickets"));
    await outcome.waitFor();
    m.write({ "~/.loadout/rules/late.md": prose(1, 2000) });
    await app.sees(/^late$/);
  });
});
