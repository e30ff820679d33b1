import { expect } from "vitest";
import { token } from "../support/items.ts";
import { STATE } from "../support/machine.ts";
import { modernServer, remoteServer } from "./servers/remote.ts";
import { WHOLE_RESULT } from "./servers/scripted.mjs";
import { test, textOf, toolsNamed, until } from "./support.ts";

test("HTTP and SSE servers are reached, at a bare origin too, with their progress and questions", async ({
  gateway,
}) => {
  const { url } = await remoteServer();
  const addresses = {
    http: { url: `${url}/mcp` },
    bare: { url },
    sse: { url: `${url}/sse`, type: "sse" },
    untyped: { url: `${url}/sse` },
  };
  const m = gateway(
    Object.fromEntries(Object.entries(addresses).map(([name, keys]) => [name, { ...keys, expose: "gateway" }])),
  );
  const client = await m.client({ capabilities: { sampling: {} } });
  client.answer = () => ({ answered: true });
  for (const name of Object.keys(addresses)) {
    await client.call(`${name}__wait`, { ms: 20 }, { _meta: { progressToken: name } });
    expect(await client.value(`${name}__ask`, { method: "sampling/createMessage", params: {} })).toEqual({
      answered: true,
    });
  }
  expect(client.notices("progress").map(({ progressToken }) => progressToken)).toEqual(Object.keys(addresses));
});

test("row 33: a forgotten session is made anew, and a call that may have run is never repeated", async ({
  gateway,
}) => {
  const remote = await remoteServer();
  const m = gateway({
    a: { url: `${remote.url}/mcp`, expose: "gateway" },
    old: { url: `${remote.url}/sse`, type: "sse", expose: "gateway" },
  });
  const client = await m.client();
  await client.call("a__who");
  remote.forget();
  expect(
    (await Promise.all([client.value("a__who"), client.value("a__who")])).map(({ count }) => count).sort(),
  ).toEqual([1, 2]);
  for (const fate of ["cut", "end", 202, 500] as const) {
    remote.calls.length = 0;
    remote.nextCall = fate;
    expect(textOf(await client.call("a__delete_all"))).toContain("may have run");
    await client.value("a__echo");
    expect(remote.calls).toEqual(["delete_all", "echo"]);
  }
  void client.request("tools/call", { name: "a__wait" });
  await until(() => expect([remote.calls.at(-1), remote.open.size]).toEqual(["wait", 1]));
  client.send({ method: "notifications/cancelled", params: { requestId: client.lastId } });
  await until(() => expect(remote.open.size).toBe(0));

  remote.calls.length = 0;
  const waiting = client.call("old__wait");
  await until(() => expect(remote.calls).toContain("wait"));
  remote.dropStreams();
  expect(textOf(await waiting)).toContain("may have run");
  expect((await client.value("old__who")).count).toBe(1);
});

test("a modern server gets its headers, and its changes are heard after their stream has ended", async ({
  gateway,
}) => {
  const { url, tools, latest, notify } = await modernServer();
  const client = await gateway({ new: { url, expose: "gateway" } }).client();
  expect(await client.call("new__locate", { region: "eu" })).toEqual(WHOLE_RESULT);
  expect(latest("tools/call").req.headers).toMatchObject({ "mcp-name": "locate", "mcp-param-region": "eu" });
  latest("subscriptions/listen").destroy();
  for (const name of ["in_the_gap", "after_it"]) {
    tools.push({ name, inputSchema: { type: "object" } });
    notify.toolsChanged();
    await until(async () => expect(await client.names()).toContain(`new__${name}`));
  }
});

test("`mcp exec` bridges a remote server with a stored secret, which shows nowhere", async ({ ownDaemon }) => {
  const [secret, wrong] = [token("r"), token("w")];
  const { url } = await remoteServer(secret);
  const m = ownDaemon({
    far: { url, auth: "bearer ${secret:FAR}", tools: { deny: ["delete_all"] } },
    loud: { env: { KEY: "${secret:FAR}", SAY: "my key is ${secret:FAR}", DIE_IF: "/" } },
    rude: { env: { KEY: "${secret:FAR}", TOOLS: toolsNamed("refuse") } },
  });
  m.json("secret set FAR", 0, { input: wrong });
  const failures = [await m.later("mcp call far echo"), await m.later("mcp call loud echo")];
  expect(failures.map(({ output }) => output)).toEqual([
    expect.stringContaining("HTTP 401"),
    expect.stringContaining("my key is ********"),
  ]);

  m.json("secret set FAR", 0, { input: secret });
  const client = await m.client({ words: "mcp exec far" });
  expect(await client.names()).toEqual(expect.arrayContaining(["echo", "who"]));
  expect(await client.value("echo", { a: 1 })).toEqual({ a: 1 });
  expect((await client.request("tools/call", { name: "delete_all" })).error.message).toContain("not allowed");
  const { error } = await (await m.client({ words: "mcp serve rude" })).request("tools/call", { name: "refuse" });
  expect(error).toEqual({ code: 1, message: "bad key ********", data: ["********"] });
  await m.later("stop");
  for (const key of [secret, wrong])
    expect(
      m.filesWith(key).filter((file) => !file.startsWith(`${STATE}/runs/`) && file !== `${STATE}/secrets.json`),
    ).toEqual([]);
});
