import { copyFileSync, mkdirSync } from "node:fs";
import sqlite from "node-sqlite3-wasm";
import { expect, test } from "vitest";
import { usedByShell } from "../../src/cost/usage/calls.ts";
import { LONGEST_LINE_BYTES } from "../../src/system/json-lines.ts";
import { agent, json, skill, token } from "../support/items.ts";
import { type Files, machine, STATE } from "../support/machine.ts";
import { claudeSessions, daysAgo, geminiSessions, lines, rowsOf, server } from "./history.ts";
import { costOf } from "./in-process.ts";

const timestamp = daysAgo(1).toISOString();

const CLAUDE: Files = {
  "~/.claude.json": json({ mcpServers: { "team.docs": server("handbook"), team: server("handbook") } }),
  "~/.claude/skills/pdf/SKILL.md": skill("pdf"),
  "~/.claude/skills/sql/SKILL.md": skill("sql"),
};

function response(id: string, content: object[], more: object = {}, usage: object = { input_tokens: 1000 }) {
  return {
    type: "assistant",
    sessionId: "a",
    timestamp,
    requestId: `req_${id}`,
    message: { id, content, usage },
    ...more,
  };
}
const call = (id: string, name: string, input = {}) => ({ type: "tool_use", id, name, input });
const usesOf = (row: any) => Object.fromEntries(row.tools.map(({ name, uses }: any) => [name, uses]));

test("bug report 51: one response in three lines, a copy of its request and a fork count once", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90 };
  const blocks = [
    { type: "text", text: "Looking." },
    call("t1", "mcp__team__search"),
    call("t2", "Skill", { skill: "pdf" }),
  ];
  const rows = blocks.map((block, at) => response("m1", [block], { uuid: `u${at}` }, usage));
  const m = machine({
    ...CLAUDE,
    "~/.claude/projects/app/a.jsonl": lines(...rows, { ...rows[1], type: "api-request-blob" }, rows[1]),
    "~/.claude/projects/app/b.jsonl": lines(
      ...[...rows, response("m2", [])].map((row) => ({ ...row, sessionId: "b" })),
    ),
  });
  const bill = await costOf(m, { targets: ["claude-code"] });
  expect(bill.targets[0].usage).toEqual({ days: 30, sessions: 2, requests: 2, inputTokens: 2000 });
  expect(rowsOf(bill, "claude-code")).toMatchObject({
    "mcp/team": { uses: 1, idle: 0.5, lastUsed: timestamp },
    "mcp/team.docs": { uses: 0, idle: 1 },
    "skill/pdf": { uses: 1 },
    "skill/sql": { uses: 0 },
  });
});

test("bug report 52: repeated running totals, and a fork that replays them, are not new spend", async () => {
  const event = (payload: object, time: string) => ({ timestamp: time, type: "event_msg", payload });
  const history = (time: string, ...totals: number[]) => [
    ...totals.map((input_tokens) =>
      event({ type: "token_count", info: { total_token_usage: { input_tokens } } }, time),
    ),
    ...["c1", undefined, undefined].map((id) =>
      event({ type: "item_completed", item: { type: "McpToolCall", id, server: "docs", tool: "search" } }, time),
    ),
  ];
  const meta = (payload: object) => ({ type: "session_meta", payload });
  const { command, args } = server("handbook");
  const m = machine({
    "~/.codex/config.toml": `[mcp_servers.docs]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\n`,
    "~/.codex/sessions/2030/01/01/rollout-a.jsonl": lines(meta({ id: "a" }), ...history(timestamp, 100, 100, 250)),
    "~/.codex/sessions/2030/01/02/rollout-b.jsonl": lines(
      meta({ id: "b", forked_from_id: "a" }),
      ...history(daysAgo(0.5).toISOString(), 100, 100, 250, 300),
    ),
  });
  const bill = await costOf(m, { targets: ["codex"] });
  expect(bill.targets[0].usage).toMatchObject({ sessions: 2, requests: 3, inputTokens: 300 });
  expect(rowsOf(bill, "codex")["mcp/docs"].uses).toBe(3);
});

test("bug report 54: a skill is charged for its own text, and the parts never exceed the whole", async () => {
  const transcript = (input_tokens: number) => ({
    "~/.claude/projects/app/a.jsonl": lines(
      ...["pdf", "sql"].map((name) => response(name, [call(name, "Skill", { skill: name })], {}, { input_tokens })),
    ),
  });
  const m = machine({ ...CLAUDE, ...transcript(500_000) });
  const pdf = rowsOf(await costOf(m, { targets: ["claude-code"] }), "claude-code")["skill/pdf"];
  expect([pdf.uses, pdf.spent]).toEqual([1, 2 * pdf.tokens]);
  m.write(transcript(10));
  const spent = (await costOf(m, { targets: ["claude-code"] })).targets[0].items.reduce(
    (sum: number, row: any) => sum + row.spent,
    0,
  );
  expect(spent).toBeGreaterThan(10);
  expect(spent).toBeLessThanOrEqual(20);
});

test("calls through the gateway and the shell count for the real server, with their folder and subagent", async () => {
  const m = machine({ ...CLAUDE, "~/.claude/agents/reviewer.md": agent("reviewer") });
  m.write(
    claudeSessions(m, {
      count: 1,
      by: "reviewer",
      calls: () => [
        ["mcp__team_docs__search"],
        ["mcp__loadout__team__search"],
        ["mcp__loadout__call_tool", { name: "team__read_page" }],
        ["mcp__loadout__search_tools", { query: "team__read_page" }],
        ["Bash", { command: "cd docs && loadout mcp call 'team.docs' read_page path=a | head" }],
        ["Bash", { command: "loadout skill show sql" }],
      ],
    }),
  );
  const rows = rowsOf(await costOf(m, { targets: ["claude-code"] }), "claude-code");
  for (const id of ["mcp/team", "mcp/team.docs"]) expect(usesOf(rows[id])).toEqual({ search: 1, read_page: 1 });
  expect(rows["skill/sql"]).toMatchObject({ uses: 1, usedIn: [m.project], usedBy: ["reviewer"] });
});

test.each([
  [`loadout mcp call web open '{"url": "a b"}'`, ["mcp__web__open"]],
  [`A=1 "/my state/bin/loadout" mcp call "web" "open" --json`, ["mcp__web__open"]],
  ["loadout --json mcp call a x; timeout 9 loadout mcp call b y", ["mcp__a__x", "mcp__b__y"]],
  ["bash -lc 'sed -n 1,99p ~/.agents/skills/pdf/SKILL.md'", ["pdf"]],
  ["echo loadout mcp call web open; grep 'loadout mcp call a b' notes; loadout mcp tools web open", []],
  ["rm skills/pdf/SKILL.md", []],
])("the shell line %s uses %j", (line, names) => {
  expect(usedByShell(line).map(({ name }) => name)).toEqual(names);
});

test("torn, foreign and huge lines are passed over, and nothing of a transcript's text is shown or kept", () => {
  const good = (id: string) => JSON.stringify(response(id, [call(id, "Skill", { skill: "pdf", args: token() })]));
  const odd = [
    `${good("torn").slice(0, 120)}`,
    '"assistant"',
    '["assistant"]',
    JSON.stringify({
      type: "assistant",
      sessionId: "a",
      message: { content: [null, 3, { type: "tool_use", name: {} }], usage: { input_tokens: "x" } },
    }),
    JSON.stringify(response("secret", [call("s", "Skill", { skill: token() }), call("c", "constructor")])),
    JSON.stringify(
      response("long", [{ type: "text", text: "é".repeat(1_500_000) }, call("l", "Skill", { skill: "sql" })]),
    ),
    JSON.stringify(response("huge", [{ type: "text", text: "x".repeat(LONGEST_LINE_BYTES) }])),
  ];
  const m = machine({
    ...CLAUDE,
    "~/.claude/projects/app/a.jsonl": `\uFEFF${good("first")}\r\n\r\n${odd.join("\n")}\n${good("last")}`,
    "~/.claude/projects/app/b.jsonl": Buffer.from([0xff, 0, 10, 0xfe]),
    "~/.claude/projects/app/gone.jsonl": { link: "nowhere" },
  });
  const { code, stdout, output } = m.run("cost --targets claude-code --json");
  const bill = JSON.parse(stdout);
  expect(rowsOf(bill, "claude-code")).toMatchObject({ "skill/pdf": { uses: 2 }, "skill/sql": { uses: 1 } });
  expect([code, bill.targets[0].usage.requests, bill.warnings[0].message]).toEqual([0, 5, "this link leads nowhere"]);
  expect([output.includes(token()), m.filesWith(token(), STATE)]).toEqual([false, []]);
});

test("no transcripts means unknown, --days sets the window, and a project's item counts only that project", () => {
  const m = machine({
    ".git/HEAD": "",
    ".gemini/skills/own/SKILL.md": skill("own"),
    "~/.gemini/skills/pdf/SKILL.md": skill("pdf"),
    "~/.claude/skills/pdf/SKILL.md": skill("pdf"),
  });
  const calls = (): [string, object][] => ["own", "pdf"].map((name) => ["activate_skill", { name }]);
  m.write({ ...geminiSessions(m, { count: 40, calls }), ...geminiSessions(m, { count: 3, folder: "~/other", calls }) });
  const bill = m.json("cost --targets gemini-cli,claude-code --days 10");
  expect(rowsOf(bill, "gemini-cli")).toMatchObject({ "skill/own": { uses: 9, idle: 0 }, "skill/pdf": { uses: 12 } });
  expect([bill.targets[1].usage, rowsOf(bill, "claude-code")["skill/pdf"].uses]).toEqual([null, null]);
  expect(m.run("cost --targets gemini-cli,claude-code").stdout).toMatch(
    /USES\n[^]*skill\/pdf .* 32\n[^]*use is unknown/,
  );
  expect(m.run("cost --days 0").code).toBe(2);
});

test("OpenCode's database is read with its log, and left as it is", async () => {
  const DATABASE = "~/.local/share/opencode/opencode.db";
  const m = machine({ "~/.config/opencode/skills/pdf/SKILL.md": skill("pdf") });
  const database = new sqlite.Database(m.path("~/live.db"));
  database.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (message_id, data);
    PRAGMA wal_checkpoint;
    INSERT INTO message VALUES ('m', 's', ${Date.now()}, '{"role": "assistant", "tokens": {"input": 7}}'), ('n', 's', ${Date.now()}, '{');
    INSERT INTO part VALUES ('m', '{"type": "tool", "tool": "skill", "state": {"input": {"name": "pdf"}}}'), ('m', '{');`);
  mkdirSync(m.path(`${DATABASE}/..`), { recursive: true });
  for (const ending of ["", "-wal"]) copyFileSync(m.path(`~/live.db${ending}`), m.path(DATABASE + ending));
  database.close();
  const before = m.snapshot("~/.local/share", { times: true });
  const bill = m.json("cost --targets opencode");
  expect([bill.targets[0].usage.inputTokens, rowsOf(bill, "opencode")["skill/pdf"].uses]).toEqual([7, 1]);
  expect(m.snapshot("~/.local/share", { times: true })).toEqual(before);

  m.remove(`${DATABASE}-wal`);
  m.write({ [DATABASE]: "not a database, but long enough to be looked at" });
  const { targets, warnings } = await costOf(m, { targets: ["opencode"] });
  expect([targets[0].usage, warnings[0].message]).toEqual([null, expect.stringContaining("cannot be read")]);
});
