import { expect, test } from "vitest";
import { token } from "../support/items.ts";
import { STATE } from "../support/machine.ts";
import { remoteServer } from "./servers/remote.ts";
import { gateway, textOf, until } from "./support.ts";

test("HTTP and SSE servers are reached, at a bare origin too, with their progress and questions", async () => {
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

test("row 33: a forgotten session is made anew, and a call that may have run is never repeated", async () => {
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
  for (const fate of ["cut", "end", 500] as const) {
    remote.calls.length = 0;
    remote.nextCall = fate;
    expect(textOf(await client.call("a__delete_all"))).toContain("may have run");
    await client.value("a__echo");
    expect(remote.calls).toEqual(["delete_all", "echo"]);
  }
  const waiting = client.call("old__wait");
  await until(() => expect(remote.calls).toContain("wait"));
  remote.dropStreams();
  expect(textOf(await waiting)).toContain("may have run");
  expect((await client.value("old__who")).count).toBe(1);
});

test("`mcp exec` bridges a remote server with a stored secret, which shows nowhere", async () => {
  const [secret, wrong] = [token("r"), token("w")];
  const { url } = await remoteServer(secret);
  const m = gateway({
    far: { url, auth: "bearer ${secret:FAR}", tools: { deny: ["delete_all"] } },
    loud: { env: { KEY: "${secret:FAR}", SAY: "my key is ${secret:FAR}", DIE_IF: "/" } },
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
  await m.later("stop");
  for (const key of [secret, wrong])
    expect(
      m.filesWith(key).filter((file) => !file.startsWith(`${STATE}/runs/`) && file !== `${STATE}/secrets.json`),
    ).toEqual([]);
});
