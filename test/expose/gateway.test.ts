import { expect, test } from "vitest";
import { hub, json, token } from "../support/items.ts";
import { machine, STATE } from "../support/machine.ts";
import { expectSettled, exposeAs, LAUNCHER, messages, SERVERS, serversIn, SETTINGS } from "./support.ts";

const TWO = `db:
  command: db-server
  env: { KEY: "\${DB_KEY}" }
  expose: gateway
docs:
  url: https://docs.example.com/mcp
  auth: bearer \${DOCS_TOKEN}
  expose: search
`;
const ONE = "db:\n  command: db-server\n  expose: direct\n";
const serve = (tools: string) => ["mcp", "serve", "--target", tools];

test("servers behind the gateway share one entry, which is given their variables where a client withholds them", () => {
  const m = machine(hub("~/.loadout", "claude-code, codex, gemini-cli, pi", { "mcp/servers.yaml": TWO }));
  const { losses } = m.json("sync");
  const command = m.path(LAUNCHER);
  expect(m.config("~/.claude.json").mcpServers).toEqual({ loadout: { command, args: serve("claude-code") } });
  expect(m.config("~/.codex/config.toml").mcp_servers).toEqual({
    loadout: { command, args: serve("codex"), env_vars: ["DB_KEY", "DOCS_TOKEN"] },
  });
  expect(m.config("~/.gemini/settings.json").mcpServers.loadout.env).toEqual({
    DB_KEY: "${DB_KEY}",
    DOCS_TOKEN: "${DOCS_TOKEN}",
  });
  expect(m.mode(LAUNCHER)).toBe(0o700);
  expect(losses.map(({ item, target }: any) => `${item} ${target}`)).toEqual(["mcp/db pi", "mcp/docs pi"]);
  expectSettled(m);
  const status = m.json("status");
  expect(status.targets.find(({ id }: any) => id === "codex").items).toEqual(["mcp/db", "mcp/docs"]);
  expect(m.json("list mcp").map(({ expose }: any) => expose)).toEqual(["gateway", "search"]);

  m.write({ [SERVERS]: "" });
  m.json("sync");
  expect(m.has("~/.claude.json")).toBe(false);
});

test("a hub that is not in the default place is named to the gateway", () => {
  const m = machine({ "~/hub/loadout.yaml": "targets: [codex]\n", "~/hub/mcp/servers.yaml": TWO });
  m.json("sync", 0, { env: { LOADOUT_HOME: m.path("~/hub") } });
  expect(m.config("~/.codex/config.toml").mcp_servers.loadout.env).toEqual({ LOADOUT_HOME: m.path("~/hub") });
});

test("a project's entry is plain `loadout`, names every tool that reads its file, and is no clash with the user's", () => {
  const tools = "claude-code, codex, copilot-cli";
  const m = machine({
    ...hub("~/.loadout", tools, { "mcp/servers.yaml": TWO }),
    ...hub(".loadout", tools, { "mcp/servers.yaml": "team:\n  command: team-server\n  expose: search\n" }),
  });
  m.edit(
    ".loadout/loadout.yaml",
    /$/,
    "items:\n  mcp/docs: { enabled: false }\n  mcp/db: { tools: { deny: [drop] } }\n",
  );
  const { losses, warnings } = m.json("sync");
  expect(m.config(".mcp.json").mcpServers).toEqual({
    loadout: { command: "loadout", args: serve("claude-code,copilot-cli") },
  });
  expect(m.filesWith(m.root, ".")).toEqual([]);
  expect(messages(warnings)).toBe(
    "mcp/team starts through `loadout mcp serve`, so teammates need Loadout on their PATH",
  );
  expect(losses).toEqual([
    { item: "mcp/db", target: "codex", field: "env", reason: expect.stringContaining("DB_KEY") },
  ]);
});

test("an adopted original leaves, and comes back by undo or as direct, with its token and its own keys", () => {
  const entry = { command: "db-server", env: { DB_TOKEN: token() }, alwaysLoad: true };
  const m = machine({ ...hub("~/.loadout", "claude-code"), "~/.claude.json": json({ mcpServers: { db: entry } }) });
  const original = m.read("~/.claude.json");
  m.json("adopt");
  m.edit(SETTINGS, /$/, "items:\n  mcp/db: { expose: gateway }\n");
  expect(m.json("sync").losses.map(({ field }: any) => field)).toEqual(["overrides.alwaysLoad"]);
  expect(serversIn(m)).toEqual(["loadout"]);
  m.json("undo");
  expect(m.config("~/.claude.json")).toEqual(JSON.parse(original));

  m.json("sync");
  exposeAs(m, "direct", SETTINGS);
  m.json("sync");
  const args = ["mcp", "exec", "db", "--config", m.path("~/.loadout")];
  expect(m.config("~/.claude.json").mcpServers).toEqual({ db: { command: m.path(LAUNCHER), args, alwaysLoad: true } });
});

test("an entry that Loadout never wrote goes if the hub says the same, and is a conflict if not", () => {
  const m = machine({
    ...hub("~/.loadout", "claude-code, cursor", { "mcp/servers.yaml": ONE.replace("direct", "gateway") }),
    "~/.claude.json": json({ mcpServers: { db: { command: "db-server" } } }),
    "~/.cursor/mcp.json": json({ mcpServers: { db: { command: "other-server" } } }),
  });
  expect(m.json("sync", 1).conflicts).toMatchObject([{ item: "mcp/db", path: m.path("~/.cursor/mcp.json") }]);
  expect([serversIn(m), serversIn(m, "~/.cursor/mcp.json")]).toEqual([["loadout"], ["db", "loadout"]]);
});

test("a server stays as it was while something else is named loadout", () => {
  const m = machine(hub("~/.loadout", "claude-code", { "mcp/servers.yaml": ONE }));
  m.json("sync");
  exposeAs(m, "gateway");
  m.write({ "~/.loadout/mcp/more.yaml": "loadout:\n  command: mine\n" });
  expect(m.json("sync", 1).errors).toMatchObject([{ message: expect.stringContaining("a server is named loadout") }]);
  expect(m.config("~/.claude.json").mcpServers).toEqual({ db: { command: "db-server" }, loadout: { command: "mine" } });

  m.json("undo");
  m.remove("~/.loadout/mcp/more.yaml");
  m.edit("~/.claude.json", '"db"', '"loadout": { "command": "theirs" }, "db"');
  expect(m.json("sync", 1).conflicts).toMatchObject([{ item: "mcp/loadout" }]);
  expect(serversIn(m)).toEqual(["loadout", "db"]);
  m.json("sync --force mcp/db");
  expect(serversIn(m)).toEqual(["loadout"]);
});

test("a server for some projects reaches a tool that has no private config", () => {
  const m = machine(hub("~/.loadout", "claude-code, codex", { "mcp/servers.yaml": ONE }));
  m.edit(SETTINGS, /$/, 'items:\n  mcp/db: { projects: ["~/work/app"] }\n');
  m.json("sync");
  exposeAs(m, "gateway");
  expect(m.json("sync").losses).toEqual([]);
  expect(Object.keys(m.config("~/.codex/config.toml").mcp_servers)).toEqual(["loadout"]);
  expect(m.read("~/.claude.json")).not.toContain("db-server");
});

test("filters under items reach a direct server where the tool can say them", () => {
  const m = machine(hub("~/.loadout", "claude-code, codex", { "mcp/servers.yaml": ONE }));
  m.edit(SETTINGS, /$/, "items:\n  mcp/db: { tools: { deny: [drop], for: { codex: { deny: [alter] } } } }\n");
  expect(m.json("sync").losses).toMatchObject([{ target: "claude-code", field: "tools.deny" }]);
  expect(m.config("~/.codex/config.toml").mcp_servers.db.disabled_tools).toEqual(["drop", "alter"]);
  expect(m.json("adopt").adopted).toEqual([]);
});

test("the entry outlasts a broken hub file, and is no item to adopt, before or after an eject", () => {
  const m = machine(hub("~/.loadout", "claude-code, opencode", { "mcp/servers.yaml": TWO }));
  m.json("sync");
  m.write({ [SERVERS]: "db: [" });
  expect(m.json("sync", 1).changes).toEqual([]);
  m.write({ [SERVERS]: TWO });
  expect(m.json("eject").stillNeedLoadout.map(({ item }: any) => item)).toEqual(["mcp/loadout", "mcp/loadout"]);
  expect(m.json("adopt")).toMatchObject({ adopted: [], conflicts: [] });
  expect(m.json("status").unmanaged).toEqual([]);
  expect(m.json("sync").changes).toEqual([]);
  m.remove(`${STATE}/bin`);
  expect(messages(m.json("doctor", 1))).toContain("its launcher is missing");
});

test("a tool's own keys in the entry stay, and its filter follows a server that leaves the gateway", () => {
  const m = machine(hub("~/.loadout", "codex", { "mcp/servers.yaml": TWO }));
  m.json("sync");
  m.edit("~/.codex/config.toml", /$/, 'default_tools_approval_mode = "approve"\ndisabled_tools = ["db__drop"]\n');
  expect(m.json("sync").changes).toEqual([]);
  exposeAs(m, "direct");
  m.json("sync");
  expect(m.config("~/.codex/config.toml").mcp_servers).toMatchObject({
    loadout: { default_tools_approval_mode: "approve", env_vars: ["DOCS_TOKEN"] },
    db: { disabled_tools: ["drop"] },
  });
});
