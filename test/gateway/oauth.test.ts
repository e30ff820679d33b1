import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { logIn } from "../../src/mcp/oauth/login.ts";
import { checkAddress } from "../../src/mcp/oauth/requests.ts";
import { loginFile } from "../../src/mcp/oauth/store.ts";
import { authorizedFetch } from "../../src/mcp/oauth/tokens.ts";
import type { Host } from "../../src/system/host.ts";
import { listen } from "../support/http.ts";
import { machine, type RunOptions } from "../support/machine.ts";
import { freePort } from "../support/ports.ts";
import { protectedServer } from "./oauth-servers.ts";

const CALL = { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call" }) };
const LOG_IN = /run `loadout mcp login docs`/;

async function setUp({ bare = false } = {}) {
  const remote = await protectedServer();
  const url = bare ? remote.origin : remote.url;
  const m = machine({ "~/.loadout/mcp/servers.yaml": `docs: { url: "${url}", auth: oauth }\n` });
  const host: Host = { home: m.home, cwd: m.project, platform: process.platform, env: m.env, program: ["", ""] };
  const send = authorizedFetch(host, { name: "docs", url });
  const run = (args: string, options?: RunOptions) => m.start(args, options).done;

  /** Runs the command, and does with the address that it prints what a browser would. */
  function login(flags = "", options?: RunOptions, browse: (address: string) => Promise<unknown> = fetch) {
    const { child, done } = m.start(`mcp login docs ${flags}`.trim(), options);
    let said = "";
    const visit = (chunk: string) => {
      const address = /^ +(http\S+)\n/m.exec((said += chunk))?.[1];
      if (!address) return;
      child.stderr.off("data", visit);
      void browse(address);
    };
    child.stderr.on("data", visit);
    return done;
  }
  /** In this process, which is quicker, for the tests that are not about the command. */
  const loginHere = () => logIn(host, "docs", { url }, { visit: (address) => void fetch(address) });
  const call = async () => ((await (await send(remote.url, CALL)).json()) as any).result.content[0].text;
  return { ...remote, m, host, file: loginFile(host, url), send, run, login, loginHere, call };
}

async function loggedIn(faults = {}) {
  const world = await setUp();
  Object.assign(world.faults, faults);
  await world.loginHere();
  return world;
}

describe("login", () => {
  test("keeps the tokens in one private file, and logout revokes and deletes them", async () => {
    const { m, file, seen, login, call, run } = await setUp();
    await expect(call()).rejects.toThrow(LOG_IN);
    const { code, output } = await login();
    expect([code, await call()]).toEqual([0, "read"]);
    expect(m.mode(file)).toBe(0o600);
    for (const secret of seen.secrets) {
      expect(m.filesWith(secret).map((path) => m.path(path))).toEqual([file]);
      expect(output).not.toContain(secret);
    }
    expect(JSON.parse((await run("mcp logout docs --json")).output)).toMatchObject({ loggedOut: true, revoked: true });
    expect([seen.revoked, m.has(file)]).toEqual([[seen.secrets[1]], false]);
    await expect(call()).rejects.toThrow(LOG_IN);
  });

  test("opens $BROWSER, unless told not to", async () => {
    const { m, run, login } = await setUp();
    m.write({ "~/my browser.cjs": 'require("fs").appendFileSync("opened", "x"); fetch(process.argv[2]);' });
    const env = { BROWSER: `node "${m.path("~/my browser.cjs")}"` };
    expect(await login("--no-browser", { env })).toMatchObject({ code: 0 });
    expect(await run("mcp login docs", { env })).toMatchObject({ code: 0 });
    expect(m.read("opened")).toBe("x");
  });

  test("row 38: uses the registered address again, and registers anew when its port is taken", async () => {
    const { seen, clients, login, call } = await loggedIn();
    expect([(await login()).code, seen.registrations]).toEqual([0, 1]);
    await listen(() => {}, Number(new URL(clients.get("client-1")!.redirect).port));
    expect([(await login()).code, seen.registrations, await call()]).toEqual([0, 2, "read"]);
  });

  test("row 38: keeps a given application, and says so when its port is taken", async () => {
    const { faults, seen, clients, login } = await setUp();
    const port = await freePort();
    const redirect = `http://127.0.0.1:${port}/back`;
    faults.metadata = { registration_endpoint: undefined };
    clients.set("mine", { redirect, secret: "hush-hush" });
    expect(await login()).toMatchObject({ code: 1, output: expect.stringContaining("--client-id") });
    const env = { LOADOUT_CLIENT_SECRET: "hush-hush" };
    expect(await login(`--client-id mine --redirect ${redirect}`, { env })).toMatchObject({ code: 0 });
    expect([(await login()).code, seen.registrations]).toEqual([0, 0]);
    await listen(() => {}, port);
    expect(await login()).toMatchObject({ code: 1, output: expect.stringContaining(`${redirect}, and that port`) });
  });

  test("an answer without the state does not end the wait", async () => {
    const { login } = await setUp();
    let status;
    const result = await login("", {}, async (address) => {
      ({ status } = await fetch(`${new URL(address).searchParams.get("redirect_uri")}?code=x&state=other`));
      await fetch(address);
    });
    expect([status, result.code]).toEqual([400, 0]);
  });

  test("a login that fails says why, and leaves the earlier one working", async () => {
    const { faults, origin, login, call } = await loggedIn();
    const cases = {
      "expected issuer": { answer: { iss: origin } },
      access_denied: { answer: { code: "", error: "access_denied" } },
      "meant for another address": { resourceMetadata: { resource: `${origin}/other` } },
      "refused: the server sends its login to file:": { metadata: { authorization_endpoint: "file:///tmp/a" } },
      "gave no token": { tokenReply: [200, { access_token: "a\nb", token_type: "Bearer" }] },
    };
    const healthy = { ...faults };
    for (const [said, fault] of Object.entries(cases)) {
      Object.assign(faults, healthy, fault);
      expect(await login()).toMatchObject({ code: 1, output: expect.stringContaining(said) });
    }
    expect(await call()).toBe("read");
  });

  test("a remote server cannot name plain HTTP or this machine", () => {
    const check = (address: string) => () => checkAddress(new URL(address), new URL("https://mcp.example.com/"));
    expect(check("https://auth.example.com/")).not.toThrow();
    for (const address of ["http://auth.example.com/", "https://localhost/", "http://127.0.0.1/"])
      expect(check(address)).toThrow(/refused/);
  });

  test("a bare origin gets a token for /mcp", async () => {
    const { faults, origin, seen, login, call, send } = await setUp({ bare: true });
    faults.refusesRoot = true;
    expect([(await login()).code, await call()]).toEqual([0, "read"]);
    expect([(await send(origin, CALL)).status, seen.refreshes]).toEqual([404, 0]);
  });

  test("servers that cannot be logged in to are named, and a project's is not contacted before trust", async () => {
    let requests = 0;
    const url = await listen((_, response) => response.writeHead((requests += 1) === 1 ? 200 : 404).end());
    const m = machine({
      "~/.loadout/mcp/a.yaml": `local: { command: x }\nkeyed: { url: "${url}", auth: "bearer abc" }`,
      ".loadout/mcp/a.yaml": `theirs: { url: "${url}/mcp" }`,
    });
    const said = async (args: string) => (await m.start(`mcp login ${args}`).done).output;
    expect(await said("local")).toMatch(/local command/);
    expect(await said("keyed")).toMatch(/token of its own/);
    expect(await said("theirs")).toMatch(/loadout trust/);
    expect(requests).toBe(0);
    m.json("trust --yes");
    expect(await said("theirs")).toMatch(/asks for no login/);
  });
});

describe("a stored login", () => {
  test("row 36: five calls from two processes spend one refresh token", async () => {
    const { m, host, url, faults, seen, access, call } = await loggedIn({ lifetime: 0 });
    Object.assign(faults, { lifetime: 3600, refreshDelay: 1500 });
    access.clear();
    const contents = `import { authorizedFetch } from "./tokens.ts";
      const [host, url, call, count] = JSON.parse(process.argv[2]);
      const send = () => authorizedFetch(host, { name: "docs", url })(url, call);
      Promise.all(Array.from({ length: count }, send)).then((all) => console.log(all.map((one) => one.status).join()));`;
    const resolveDir = fileURLToPath(new URL("../../src/mcp/oauth", import.meta.url));
    const outfile = m.path("caller.cjs");
    buildSync({ stdin: { contents, resolveDir }, bundle: true, platform: "node", outfile });
    const callers = [2, 3].map((count) =>
      promisify(execFile)(process.execPath, [outfile, JSON.stringify([host, url, CALL, count])], { env: m.env }),
    );
    expect((await Promise.all(callers)).map(({ stdout }) => stdout)).toEqual(["200,200\n", "200,200,200\n"]);
    expect([seen.refreshes, seen.calls, await call()]).toEqual([1, 5, "read"]);
  });

  test("a token that is refused before its time is refreshed once, and each call runs once", async () => {
    const { seen, access, call } = await loggedIn();
    for (const round of [1, 2]) {
      access.clear();
      await Promise.all([call(), call(), call()]);
      expect([seen.refreshes, seen.calls]).toEqual([round, round * 3]);
    }
  });

  test("row 37: after a revoked login, a new one takes effect in the running process", async () => {
    const { access, refresh, seen, login, call } = await loggedIn();
    access.clear();
    refresh.clear();
    await expect(call()).rejects.toThrow(LOG_IN);
    await expect(call()).rejects.toThrow(LOG_IN);
    expect([(await login()).code, await call(), seen.refreshes]).toEqual([0, "read", 1]);
  });

  test("row 37: the running daemon says when to log in, and uses each new login", async () => {
    const { faults, access, refresh, seen, loginHere, run } = await setUp({ bare: true });
    onTestFinished(async () => void (await run("stop")));
    const call = () => run("mcp call docs scopes");
    const asksForLogin = { code: 1, output: expect.stringMatching(LOG_IN) };
    expect(await call()).toMatchObject(asksForLogin);
    await loginHere();
    expect(await call()).toEqual({ code: 0, output: "read\n" });
    access.clear();
    expect([await call(), seen.refreshes]).toEqual([{ code: 0, output: "read\n" }, 1]);
    access.clear();
    refresh.clear();
    expect(await call()).toMatchObject(asksForLogin);
    await loginHere();
    faults.neededScope = "write";
    expect(await call()).toMatchObject(asksForLogin);
    await loginHere();
    expect([await call(), seen.calls]).toEqual([{ code: 0, output: "read write\n" }, 3]);
    const { output } = await run("logs");
    expect(seen.secrets.filter((secret) => output.includes(secret))).toEqual([]);
  });

  test("an authorization server that is down costs no login, and its words are not repeated", async () => {
    const { faults, access, seen, call } = await loggedIn({ lifetime: 0 });
    faults.tokenReply = [503, `cannot read ${seen.secrets[1]}`];
    expect(await call()).toBe("read");
    access.clear();
    await expect(call()).rejects.toThrow(/^the login to mcp\/docs could not be renewed: it answered server_error$/);
    faults.tokenReply = undefined;
    expect(await call()).toBe("read");
  });

  test("a registration that the authorization server forgot is made again", async () => {
    const { clients, access, login, call } = await loggedIn();
    clients.clear();
    access.clear();
    await expect(call()).rejects.toThrow(LOG_IN);
    expect([(await login()).code, await call()]).toEqual([0, "read"]);
  });

  test("a missing scope is asked for at the next login, with the old ones", async () => {
    const { login, call } = await loggedIn({ neededScope: "write" });
    await expect(call()).rejects.toThrow(/more access.*loadout mcp login docs/);
    expect([(await login()).code, await call()]).toEqual([0, "read write"]);
  });

  test("the token goes to no other origin, not even by a redirect", async () => {
    const { m, host, file, url, send } = await loggedIn();
    const tokens: unknown[] = [];
    const other = await listen(({ headers }, response) => response.end(String(tokens.push(headers.authorization))));
    const moved = await listen(({ headers }, response) => {
      tokens.push(headers.authorization);
      response.writeHead(307, { location: other }).end();
    });
    await send(other);
    m.write({ [loginFile(host, moved)]: m.read(file) });
    await authorizedFetch(host, { name: "moved", url: moved })(moved);
    expect(tokens).toEqual([undefined, expect.stringMatching(/^Bearer /), undefined]);
    await expect(authorizedFetch(host, { name: "docs", url: `${url}?team=2` })(url, CALL)).rejects.toThrow(LOG_IN);
  });

  test("a newer file is refused untouched, and logout clears a damaged one", async () => {
    const { m, file, run, call } = await setUp();
    m.write({ [file]: '{"version": 2}' });
    await expect(call()).rejects.toThrow(/newer Loadout/);
    expect([(await run("mcp login docs")).code, (await run("mcp logout docs")).code]).toEqual([1, 1]);
    expect(m.read(file)).toBe('{"version": 2}');
    m.write({ [file]: "{" });
    expect([(await run("mcp logout docs")).code, m.has(file)]).toEqual([0, false]);
  });
});
