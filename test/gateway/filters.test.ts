import { expect } from "vitest";
import { STATE } from "../support/machine.ts";
import { expectGone, type RawClient, SCRIPTED, test, textOf, toolsNamed } from "./support.ts";

const TOOLS = toolsNamed("read", "read_more", "write", "drop");
const env = { TOOLS };

/** The tools that it lists, having checked that it can call exactly those. */
async function reach(client: RawClient, servers: string[]): Promise<string> {
  const all = servers.flatMap((server) => JSON.parse(TOOLS).map(({ name }) => `${server}__${name}`));
  const listed = await client.names();
  const replies = await Promise.all(all.map((name) => client.request("tools/call", { name })));
  expect(all.filter((_, at) => replies[at].result && !replies[at].result.isError)).toEqual(listed);
  return listed.join(" ");
}

test("filters hold per tool, target and project, on calls as on lists, for two projects at once", async ({
  gateway,
}) => {
  const m = gateway(
    {
      a: { env, share: "user", tools: { allow: ["read*", "write"], deny: ["*_MORE"] } },
      site: { env, tools: { allow: ["read"] } },
      mine: { env, tools: { allow: ["drop"] } },
    },
    {
      "~/.loadout/loadout.yaml":
        "items:\n  mcp/site: { projects: [~/work/app] }\n  mcp/mine: { targets: [claude] }\n  mcp/a: { tools: { for: { gemini: { deny: [read] } } } }\n",
      "src/x": "",
      "~/work/app2/.loadout/loadout.yaml":
        "items:\n  mcp/a: { tools: { allow: ['*'], deny: [write] } }\n  mcp/mine: { enabled: false }\n  mcp/site: { enabled: true }\n",
    },
  );
  const cases = [
    ["claude-code", "src", "a__read a__write site__read mine__drop"],
    ["gemini", ".", "a__write site__read"],
    ["claude-code", "~/work/app2", "a__read"],
    ["codex", "~", "a__read a__write"],
    ["codex,claude-code", "~", "a__read a__write mine__drop"],
  ];
  const clients = await Promise.all(
    cases.map(([target, cwd]) => m.client({ words: `mcp serve --target ${target}`, cwd })),
  );
  expect(await Promise.all(clients.map((client) => reach(client, ["a", "site", "mine"])))).toEqual(
    cases.map((one) => one[2]),
  );
  expect(m.pids("a")).toHaveLength(1);

  const named = await m.client({
    words: "mcp serve --target claude-code,copilot-cli",
    cwd: "~",
    name: "github-copilot-developer",
  });
  expect(await reach(named, ["a", "mine"])).toBe("a__read a__write");
  expect(m.run("mcp call a write", { cwd: "~/work/app2" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not allowed"),
  });
  expect(m.run("mcp call site read", { cwd: "~" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is for other projects"),
  });
  expect(m.run("mcp serve --target nothing").code).toBe(2);
});

test("a deny in permissions.yaml holds from the next call, and one that cannot be read closes the gateway", async ({
  gateway,
}) => {
  const m = gateway({ a: { env }, "b.c": { env, tools: { allow: ["read"] } } });
  const client = await m.client();
  expect(await client.names()).toHaveLength(5);
  m.write({ ".loadout/permissions.yaml": "deny: [mcp__a__read*, mcp__*__drop, mcp__b_c]\n" });
  expect(await reach(client, ["a"])).toBe("a__write");
  m.servers({ a: { env }, dotted: { env: { TOOLS: toolsNamed("fs.delete") } } });
  m.write({ ".loadout/permissions.yaml": "deny: [mcp__dotted__fs_delete]\n" });
  expect((await client.request("tools/call", { name: "dotted__fs.delete" })).error.message).toContain("not allowed");
  m.write({ ".loadout/permissions.yaml": "deny: [mcp__a__write\n" });
  expect(await reach(client, ["a"])).toBe("");
  expect(m.run("mcp call a write")).toMatchObject({ code: 1, stderr: expect.stringContaining("permissions.yaml") });
  expect(m.called()).toEqual(["write"]);
});

test("a project's server starts only when trusted, and trust lapses when its definition or its script changes", async ({
  gateway,
}) => {
  const m = gateway(
    { team: { env: { KEY: "the user's" } } },
    { "run.mjs": `process.argv[1] = ${JSON.stringify(SCRIPTED)};\nawait import(process.argv[1]);\n` },
  );
  const define = (KEY: string) =>
    m.servers({ team: { ...m.scripted("team", { env: { KEY } }), args: ["run.mjs"] } }, ".loadout");
  define("one");
  const client = await m.client();
  const expectRefused = async () => {
    expect(textOf(await client.call("team__who"))).toContain("`loadout trust`");
    expect(await client.names()).toEqual([]);
    await expectGone(m.pids());
  };
  await expectRefused();
  expect(client.stderr).toContain("not trusted");
  expect(m.run("mcp tools")).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("`loadout trust`") });
  expect(m.pids()).toEqual([]);

  for (const change of [() => define("two"), () => m.edit("run.mjs", "await", "\nawait")]) {
    m.json("trust --yes");
    expect((await client.value("team__who")).key).toMatch(/^(one|two)$/);
    change();
    await expectRefused();
  }
  expect(m.run("mcp call team who --config .loadout").code).toBe(0);
});

test("a script that is trusted anew is started anew, also when no client was there to see it change", async ({
  gateway,
}) => {
  const script = `process.argv[1] = ${JSON.stringify(SCRIPTED)};\nawait import(process.argv[1]);\n`;
  const m = gateway();
  m.servers({ team: { ...m.scripted("team"), args: ["run.mjs"] } }, ".loadout");
  for (const key of ["one", "two"]) {
    m.write({ "run.mjs": `process.env.KEY = "${key}";\n${script}` });
    m.json("trust --yes");
    const client = await m.client();
    expect((await client.value("team__who")).key).toBe(key);
    await client.close();
  }
});

test("an approval of a definition alone still holds, and one of a remote server covers where its secrets go", ({
  ownDaemon,
}) => {
  const m = ownDaemon().servers(
    { local: { command: "true" }, far: { url: "http://127.0.0.1:9/a", headers: { Key: "${secret:K}" } } },
    ".loadout",
  );
  expect(m.run("trust").stderr).toContain("Key: ${secret:K}");
  expect(m.json("trust --yes").trusted).toEqual(["mcp/local", "mcp/far"]);
  const { version, projects } = m.config(`${STATE}/trust.json`);
  m.write({ [`${STATE}/trust.json`]: JSON.stringify({ version, projects }) });
  m.edit(".loadout/mcp/servers.yaml", "/a", "/b");
  expect(m.json("trust --yes").trusted).toEqual(["mcp/far"]);
});

test("trust covers the servers in a project's own tool files, so that the bill can start them", ({ ownDaemon }) => {
  const m = ownDaemon({}, { ".git/HEAD": "", "~/.claude/settings.json": "{}" });
  const { command, args, env: variables } = m.scripted("own", { env });
  m.write({ ".mcp.json": JSON.stringify({ mcpServers: { own: { command, args, env: variables } } }) });
  const tokens = () =>
    m.json("cost --targets claude-code").targets[0].items.find(({ item }) => item === "mcp/own").tokens;
  expect([tokens(), m.pids()]).toEqual([null, []]);
  expect(m.json("trust --yes").trusted).toEqual(["mcp/own"]);
  expect(tokens()).toBeGreaterThan(0);
  expect(m.has(".loadout")).toBe(false);
});
