import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { ALL_TOOLS, hub, json, skill, token } from "../support/items.ts";
import { type Machine, machine, STATE } from "../support/machine.ts";

const PRINT = ["-p", "[process.env.API_TOKEN, ...process.argv.slice(1)].join()", "--"];
const printing = (more: object) => ({ command: process.execPath, args: PRINT, ...more });
const outsideState = (m: Machine, text: string) => m.filesWith(text).filter((path) => !path.startsWith(STATE));

/** Starts an entry as a tool would: with no PATH and no HOME. */
function start({ command, args = [] }: { command: string | string[]; args?: string[] }, env = {}) {
  const [program, ...rest] = [command, args].flat();
  return spawnSync(program!, rest, { env, cwd: "/", encoding: "utf8" });
}

function adopted() {
  const gh = printing({ args: [...PRINT, "--api-key", token("b")], env: { API_TOKEN: token() } });
  const web = { type: "http", url: "https://a.example/mcp", headers: { Authorization: `Bearer ${token("c")}` } };
  const m = machine({ "~/.claude.json": json({ mcpServers: { gh, web } }) });
  const outputs = ["adopt", "diff --targets all", "sync --targets all --json", "status -v"].map((command) =>
    m.run(command),
  );
  const synced = JSON.parse(outputs[2]!.stdout);
  const launchers = synced.changes.filter(({ item }) => item === "mcp/gh");
  return { m, outputs, synced, launchers };
}

test("a literal token becomes a reference, stays where it was, and goes nowhere else", () => {
  const { m, outputs } = adopted();
  expect(m.config("~/.loadout/mcp/servers.yaml")).toMatchObject({
    gh: { args: [...PRINT, "--api-key", "${secret:GH_API_KEY}"], env: { API_TOKEN: "${secret:GH_API_TOKEN}" } },
    web: { headers: { Authorization: "Bearer ${secret:WEB_AUTHORIZATION}" } },
  });
  for (const letter of "abc") {
    expect(outsideState(m, token(letter))).toEqual(["~/.claude.json"]);
    expect(outputs.map(({ output }) => output).join()).not.toContain(token(letter));
  }
  expect(outputs[0]!.stderr).toContain("mcp/gh keeps its literal token");
  expect(Object.values(m.snapshot(STATE)).filter((what) => !/^\d+00 /.test(what))).toEqual([]);
});

test("a stdio server starts from each tool's entry, and a remote one is bridged", () => {
  const { m, synced, launchers } = adopted();
  const entries = [
    m.config("~/.codex/config.toml").mcp_servers,
    m.config("~/.config/opencode/opencode.json").mcp,
    m.config("~/.config/Code/User/mcp.json").servers,
    ...[".gemini/settings.json", ".qwen/settings.json", ".copilot/mcp-config.json", ".cursor/mcp.json"].map(
      (path) => m.config(`~/${path}`).mcpServers,
    ),
  ];
  for (const servers of entries) {
    expect(Object.keys(servers)).toEqual(["gh", "web"]);
    expect([servers.web.command, servers.web.args].flat().join(" ")).toContain("bin/loadout mcp exec web");
    expect(start(servers.gh).stdout).toBe(`${token()},--api-key,${token("b")}\n`);
  }
  const served = launchers.flatMap(({ targets }) => targets);
  const bridged = synced.changes.filter(({ item }) => item === "mcp/web").flatMap(({ targets }) => targets);
  expect(bridged).toEqual(served);
  expect(synced.losses.filter(({ item, target }) => item === "mcp/web" && served.includes(target))).toEqual([]);
});

test("a token that is changed by hand reaches the store, and --force on the item moves it out", () => {
  const { m } = adopted();
  m.edit("~/.claude.json", token(), token("z"));
  m.edit("~/.claude.json", token("c"), token("y"));
  expect(m.run("diff").output).not.toContain(token("z"));
  expect(m.json("sync", 1).conflicts).toHaveLength(2);
  m.json("adopt");
  expect(m.json("sync").changes).toEqual([]);
  expect(m.config(`${STATE}/secrets.json`).secrets).toMatchObject({
    GH_API_TOKEN: token("z"),
    WEB_AUTHORIZATION: token("y"),
  });
  m.json("sync --force mcp/gh");
  expect(outsideState(m, token("z"))).toEqual([]);
  expect(start(m.config("~/.claude.json").mcpServers.gh).stdout).toContain(token("z"));
});

test("a hub edit keeps the token in its origin", () => {
  const { m } = adopted();
  m.edit("~/.loadout/mcp/servers.yaml", "a.example", "b.example");
  m.json("sync");
  expect(m.config("~/.claude.json").mcpServers.web).toMatchObject({
    url: "https://b.example/mcp",
    headers: { Authorization: `Bearer ${token("c")}` },
  });
});

test("two copies that differ only in their token are a conflict", () => {
  const servers = (letter: string) => json({ mcpServers: { gh: { command: "gh", env: { TOKEN: token(letter) } } } });
  const m = machine({ "~/.claude.json": servers("a"), "~/.cursor/mcp.json": servers("b") });
  const { conflicts } = m.json("adopt", 1);
  expect(conflicts).toMatchObject([{ reason: expect.stringContaining("another token") }]);
  expect(JSON.stringify(conflicts)).not.toContain(token());
});

test("eject leaves every file, and names the entries that still need Loadout", () => {
  const { m, synced } = adopted();
  const before = m.snapshot("~", { skip: [STATE] });
  const { released, stillNeedLoadout } = m.json("eject");
  const paths = (entries: { path: string }[]) => entries.map(({ path }) => path).sort();
  expect(released).toEqual(["mcp/gh", "mcp/web"]);
  expect(paths(stillNeedLoadout)).toContain(m.path("~/.cursor/mcp.json"));
  expect(paths(stillNeedLoadout)).toEqual(paths(synced.changes.filter(({ item }) => item.startsWith("mcp/"))));
  expect(m.snapshot("~", { skip: [STATE] })).toEqual(before);
  expect(start(m.config("~/.cursor/mcp.json").mcpServers.gh).stdout).toContain(token());
  m.remove("~/.loadout/mcp");
  expect(m.json("sync").changes).toEqual([]);
});

test("a project's server needs trust, and again after it changes", () => {
  const server = printing({ env: { API_TOKEN: "${secret:KEY}" } });
  const m = machine(hub(".loadout", ALL_TOOLS, { "mcp/a.yaml": json({ srv: server }) }));
  m.json("secret set KEY", 0, { input: "s3cret ${HOME}\n" });
  expect(m.run("sync").stderr).toContain("teammates need Loadout");
  expect(m.config(".mcp.json").mcpServers.srv).toEqual({ command: "loadout", args: ["mcp", "exec", "srv"] });
  const refusal = { code: 1, stdout: "", stderr: expect.stringContaining("`loadout trust`") };
  expect(m.run("mcp exec srv")).toMatchObject(refusal);
  expect(m.run("trust")).toMatchObject({ code: 1, stderr: expect.stringContaining("API_TOKEN=${secret:KEY}") });
  expect(m.run("mcp exec srv --config .loadout").stdout).toBe("s3cret ${HOME}\n");
  m.json("trust --yes");
  expect(m.run("mcp exec srv").stdout).toBe("s3cret ${HOME}\n");
  m.edit(".loadout/mcp/a.yaml", "join()", "join(' ')");
  expect(m.run("mcp exec srv")).toMatchObject(refusal);
});

test("mcp exec resolves variables, defaults, env files and ~, and says what is missing", () => {
  const args = [...PRINT, "${A}", "${B:-fallback}", "${file://~/keys.env#K}", "~/x", "$${A}"];
  const m = machine({
    "~/.loadout/mcp/a.yaml": json({ srv: printing({ args }) }),
    "~/keys.env": { text: "# keys\r\nK='a b'\r\n", mode: 0o644 },
  });
  expect(m.run("mcp exec srv")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("the variable A is not set"),
  });
  expect(m.run("mcp exec srv", { env: { A: "1" } }).stderr).toContain("mode 600");
  m.write({ "~/keys.env": { text: m.read("~/keys.env"), mode: 0o600 } });
  expect(m.run("mcp exec srv", { env: { A: "1" } }).stdout).toBe(`,1,fallback,a b,${m.home}/x,\${A}\n`);
  expect(m.run("mcp exec other")).toMatchObject({ code: 1, stdout: "" });
});

test("mcp exec passes on stdin, the exit code and a signal", async () => {
  const node = (script: string) => ({ command: process.execPath, args: ["-e", script] });
  const servers = {
    echo: node("process.stdin.pipe(process.stdout); process.exitCode = 7"),
    wait: node("process.on('SIGTERM', () => process.exit(9)); console.log('up'); setTimeout(() => {}, 60000)"),
    absent: { command: "no-such-program", args: ["${secret:KEY}"] },
  };
  const m = machine({ "~/.loadout/mcp/a.yaml": json(servers) });
  expect(m.run("mcp exec echo", { input: "ping\n" })).toMatchObject({ code: 7, stdout: "ping\n" });
  const { child, done } = m.start("mcp exec wait");
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  expect((await done).code).toBe(9);
  m.json("secret set KEY", 0, { input: token() });
  expect(m.run("mcp exec absent")).toMatchObject({ code: 1, stderr: expect.not.stringContaining(token()) });
});

test("adopting a project trusts nothing, and lets it replace no secret of the user's", () => {
  const server = (value: string) => printing({ env: { API_TOKEN: value } });
  const m = machine({
    ...hub(".loadout", "claude-code", {
      "mcp/a.yaml": json({ gh: server("${secret:MINE}") }),
      owned: ".mcp.json\t/mcpServers/gh\tmcp/gh\t0\n",
    }),
    ".mcp.json": json({ mcpServers: { gh: server(token("d")), other: server(token("e")) } }),
  });
  m.json("secret set MINE", 0, { input: token() });
  m.json("adopt", 1);
  m.json("adopt mcp/gh", 1);
  expect(m.config(`${STATE}/secrets.json`).secrets.MINE).toBe(token());
  expect(["gh", "other"].map((name) => m.run(`mcp exec ${name}`).code)).toEqual([1, 1]);
  m.json("trust --yes");
  m.json("adopt mcp/gh");
  expect(m.run("mcp exec gh").stdout).toBe(`${token("d")}\n`);
});

test("masking never hides code in a command that is up for approval", () => {
  const m = machine(
    hub(".loadout", "claude-code", {
      "mcp/a.yaml": json({ a: { command: "sh", args: ["-c", 'token="$(echo hidden)" srv', "--token", token()] } }),
    }),
  );
  for (const command of ["trust", "sync"]) expect(m.run(command).output).toMatch(/\$\(echo hidden\).* --token \*{8}/);
});

const KEY = ["Zx9Qm2Lp", "7Tb4Wc8N", "r5Vd1Ks6", "Hy3Jf0Ga"].join("");

test.each([
  ["T", `\${T:-${token()}}`, token()],
  ["API_KEY", `\${API_KEY:-${KEY}}`, KEY],
  ["AWS_SECRET_ACCESS_KEY", `/${KEY}+abcdef`, `/${KEY}+abcdef`],
  ["HOOK_URL", `https://hooks.example/services/T01/B02/${KEY}`, undefined],
  ["DSN", `https://${KEY}@errors.example/1`, undefined],
  ["DB", `postgres://me:p@ss/${KEY}@db.example/app`, undefined],
  ["DB_PASSWORD", `$e\${${KEY}`, undefined],
  ["JWT", KEY, undefined],
])("a token in %s goes to the store, and the server still gets it", (name, value, resolved) => {
  const m = machine({
    "~/.claude.json": json({
      mcpServers: { a: { command: process.execPath, args: ["-p", `process.env.${name}`], env: { [name]: value } } },
    }),
  });
  const output = ["adopt", "sync --targets all"].map((command) => m.run(command).output).join();
  for (const secret of [KEY, token()]) {
    expect(outsideState(m, secret).filter((path) => path !== "~/.claude.json")).toEqual([]);
    expect(output).not.toContain(secret);
  }
  expect(m.run("mcp exec a").stdout).toBe(`${resolved ?? value}\n`);
});

test("a token in a skill's text is pointed out, and its env files stay behind", () => {
  const files = {
    "SKILL.md": skill("a"),
    "config.json": json({ key: token() }),
    ".envrc": "A=1",
    "prod.env": "A=1",
    ".env.example": "A=",
  };
  const m = machine(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`~/.claude/skills/a/${name}`, text])),
  );
  expect(m.json("adopt").warnings).toContainEqual(
    expect.objectContaining({ path: m.path("~/.claude/skills/a/config.json") }),
  );
  expect(Object.keys(m.snapshot("~/.loadout/skills/a"))).toEqual(["", ".env.example", "SKILL.md", "config.json"]);
});

test("a value that no process can be given is refused without being shown", () => {
  const m = machine({ "~/.loadout/mcp/a.yaml": 'a: { command: srv, args: ["${secret:KEY}\\0"] }\n' });
  m.json("secret set KEY", 0, { input: token() });
  expect(m.run("mcp exec a")).toMatchObject({ code: 1, stderr: expect.not.stringContaining(token()) });
});
