import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { LIMITS } from "../../src/system/limits.ts";
import { STATE } from "../support/machine.ts";
import { WHOLE_RESULT, WHOLE_TOOL } from "./servers/scripted.mjs";
import { CONFORMANCE, expectGone, SCRIPTED, test, toolsNamed, until } from "./support.ts";

test("`mcp call` keeps a server's state between calls, for each project and session", ({ gateway }) => {
  const m = gateway({ a: { expose: "skill", share: "session" } }, { ".git/HEAD": "", "src/x": "" });
  const count = (options = {}) => JSON.parse(m.run("mcp call a who", options).stdout).count;
  expect([
    count(),
    count({ cwd: "src", env: { OLDPWD: "/" } }),
    count({ cwd: "~" }),
    count({ env: { LOADOUT_SESSION: "b" } }),
    count(),
  ]).toEqual([1, 2, 1, 1, 3]);
});

test("row 35: arguments follow the schema, and stdout is one JSON value whatever happens", ({ gateway }) => {
  const m = gateway({ a: { env: { SAY: "chatter" } } }, { "in.json": '\uFEFF{"code": "from a file"}\r\n' });
  const sent = (words: string[], input?: string) => m.json(["mcp", "call", "a", "whole", ...words], 0, { input })._meta;
  expect(m.json("mcp call a whole")).toEqual(WHOLE_RESULT);
  expect(sent(["code=007", "count=007", "on=TRUE", "tags=1", "tags=a=b", "other=12"])).toEqual({
    code: "007",
    count: 7,
    on: true,
    tags: ["1", "a=b"],
    other: "12",
  });
  expect(sent(['{"code": "a=b", "count": 1}', "count=2"])).toEqual({ code: "a=b", count: 2 });
  expect([sent(["@in.json"]), sent(["-"], '{"on": false}')]).toEqual([{ code: "from a file" }, { on: false }]);

  const failure = (words: string, code: number) => m.json(`mcp call ${words}`, code).errors[0];
  expect(failure("a crash", 1).message).toContain("may have run");
  expect(m.json("mcp call a echo --timeout 60000")).toEqual({ content: [{ type: "text", text: "{}" }] });
  expect(failure("a fail", 1).message).toBe("its own error");
  expect(failure("a wait --timeout 50", 1).message).toContain("in time");
  expect(failure("a whool", 1)).toMatchObject({
    message: "tool not found: whool",
    hint: expect.stringContaining("whole"),
  });
  expect(failure("aa echo", 1).hint).toBe('Did you mean "a"?');
  expect(failure("a echo @none.json", 1).path).toBe(m.path("none.json"));
  for (const words of ["whole count=many", "whole code=1 code=2", "echo {broken", "echo [1]", "echo one two"])
    failure(`a ${words}`, 2);
});

test("a message past the limit, or a start past --timeout, fails with its cause", ({ gateway }) => {
  const m = gateway({ a: { env: { TOOLS: toolsNamed("huge") } }, slow: { env: { HANG: "1" } } });
  const bytes = LIMITS.mcpMessageBytes;
  expect(m.json(`mcp call a huge {"bytes":${bytes}}`, 1).errors[0].message).toContain("over 64 MB");
  expect(m.json("mcp call a huge -", 1, { input: `{"x":"${"x".repeat(bytes)}"}` }).errors[0].message).toContain(
    "64 MB",
  );
  expect(m.json("mcp call slow echo --timeout 50", 1).errors[0].message).toContain("the call was not made");
});

test("a result is shown as text, a picture as a file, and a tool's failure exits 1", async ({ gateway }) => {
  const m = gateway({ a: {}, c: { command: process.execPath, args: [CONFORMANCE] } });
  const { stdout } = m.run("mcp call c test_multiple_content_types", { env: { TMPDIR: m.root } });
  const [, path] = /^Three kinds:\n\[image\/png, saved as (.*\.png)\]\nEmbedded\.\n$/.exec(stdout)!;
  expect(readFileSync(path, "latin1")).toMatch(/^.PNG/);
  expect(m.run("mcp call c test_error_handling")).toMatchObject({ code: 1, stdout: "It failed on purpose.\n" });
  expect(m.json("mcp call c test_error_handling", 1).isError).toBe(true);

  const { child } = m.start("mcp call a wait");
  await until(() => expect(m.called()).toEqual(["wait"]));
  child.kill("SIGINT");
  await until(() => expect(m.events("notifications/cancelled")).toHaveLength(1));
});

test("`mcp tools` and `mcp search` cover every server, and name one that fails", ({ gateway }) => {
  const m = gateway({ a: { expose: "direct", tools: { deny: ["crash"] } }, broken: { command: "no-such-program" } });
  const all = m.run("mcp tools");
  expect(all).toMatchObject({ code: 1, stderr: expect.stringContaining("mcp/broken could not be started") });
  expect(all.stdout).toContain("a whole(code?, count?, on?, tags?)\n  Has every key.");
  expect(all.stdout).not.toContain("crash");
  const { name, ...rest } = WHOLE_TOOL;
  expect(m.json("mcp tools a whole")).toEqual([{ ...rest, server: "a", tool: name }]);
  expect(m.json("mcp search delete everything")[0]).toMatchObject({ server: "a", tool: "delete_all" });
  expect(m.json("mcp search echo wait fail freeze grow whole")).toHaveLength(5);
});

test("an npx server is fetched once, then starts from the cache, and is updated when that is due", async ({
  gateway,
}) => {
  const m = gateway(
    {},
    {
      "~/pkg/package.json": JSON.stringify({
        name: "demo-server",
        version: "1.0.0",
        type: "module",
        bin: { demo: "run.js" },
      }),
      "~/pkg/run.js": `#!/usr/bin/env node\nprocess.argv[1] = ${JSON.stringify(SCRIPTED)};\nawait import(process.argv[1]);\n`,
    },
  );
  execFileSync("tar", ["czf", "pkg.tgz", "pkg"], { cwd: m.home });
  let [requests, isDown] = [0, false];
  const registry = createServer((request, response) => {
    requests += 1;
    const version = { ...m.config("~/pkg/package.json"), dist: { tarball: `${url}/pkg.tgz` } };
    const packument = { name: version.name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } };
    if (isDown) return response.writeHead(403).end();
    response.end(request.url === "/pkg.tgz" ? readFileSync(m.path("~/pkg.tgz")) : JSON.stringify(packument));
  });
  await once(registry.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void registry.close());
  const url = `http://127.0.0.1:${(registry.address() as any).port}`;
  m.write({ "~/.npmrc": `registry=${url}\nupdate-notifier=false\naudit=false\n` });
  const args = ["-y", "demo-server@latest", "--flag"];
  m.servers({ demo: m.scripted("demo", { command: "npx", args, idle_timeout: 100 }) });
  const requestsOfColdCall = async () => {
    requests = 0;
    expect((await m.later("mcp call demo who")).output).toContain('"argv":["--flag"]');
    await expectGone(m.pids());
    return requests;
  };
  expect(await requestsOfColdCall()).toBeGreaterThan(0);
  expect(existsSync(m.path("~/.npm/_npx"))).toBe(true);
  expect(await requestsOfColdCall()).toBe(0);

  isDown = true;
  for (const stamp of readdirSync(m.path(`${STATE}/mcp/npx`))) utimesSync(m.path(`${STATE}/mcp/npx/${stamp}`), 1, 1);
  expect(await requestsOfColdCall()).toBeGreaterThan(0);
  expect(await requestsOfColdCall()).toBe(0);
});
