import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { WHOLE_RESULT, WHOLE_TOOL } from "./servers/scripted.mjs";
import { test, textOf, until } from "./support.ts";

const SAMPLING = { sampling: {} };
const sample = (text: string, after = 0) => ({
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: { type: "text", text } }], maxTokens: 1 },
  after,
});

test("lists are whole, merged in order and prefixed, and definitions, results and errors stay as they are", async ({
  gateway,
}) => {
  const m = gateway({ a: { env: { INSTRUCTIONS: "Mind A." } }, b: {}, plain: { expose: "direct" } });
  const client = await m.client();
  const { tools } = await client.result("tools/list");
  const own = tools.slice(0, tools.length / 2).map(({ name }) => name.replace("a__", ""));
  expect(own).toHaveLength(11);
  expect(tools.map(({ name }) => name)).toEqual(
    ["a", "b"].flatMap((server) => own.map((name) => `${server}__${name}`)),
  );
  expect(tools[1]).toEqual({ ...WHOLE_TOOL, name: "a__whole" });
  expect((await m.client()).greeting.instructions).toMatch(/## a .*\n\nMind A\.$/);

  expect(await client.call("a__whole")).toEqual(WHOLE_RESULT);
  expect((await client.request("tools/call", { name: "b__fail" })).error).toEqual({
    code: -31999,
    message: "its own error",
    data: { why: [1] },
  });
  await client.call("b__echo", {}, { _meta: { "x/trace": "t" } });
  expect(m.events("tools/call", "b").at(-1).params._meta).toEqual({ "x/trace": "t" });
  expect((await client.request("tools/call", { name: "a__ecko" })).error).toMatchObject({
    code: -32602,
    message: expect.stringMatching(/tool not found.*a__echo/),
  });
  expect((await client.request("tasks/list")).error.code).toBe(-32601);
  expect(client.greeting.capabilities.tasks).toBeUndefined();
  expect(m.pids("plain")).toEqual([]);
});

test("prompts, completions and resources go to their own server", async ({ gateway }) => {
  const m = gateway({ a: {}, b: {} });
  const client = await m.client();
  const read = async (uri: string) => (await client.result("resources/read", { uri })).contents[0];
  expect(await read("b://t3/7")).toEqual({ uri: "b://t3/7", text: "b b://t3/7" });
  expect((await client.result("prompts/list")).prompts.map(({ name }) => name).join()).toBe(
    "a__p1,a__p2,a__p3,b__p1,b__p2,b__p3",
  );
  expect((await client.result("prompts/get", { name: "b__p3" })).messages[0].content.text).toBe("b p3");
  const complete = async (ref: object) =>
    (await client.result("completion/complete", { ref, argument: { name: "id", value: "" } })).completion.values;
  expect(await complete({ type: "ref/prompt", name: "b__p2" })).toEqual(["b p2"]);
  expect(await complete({ type: "ref/resource", uri: "a://t1/{id}" })).toEqual(["a a://t1/{id}"]);

  expect((await client.result("resources/templates/list")).resourceTemplates).toHaveLength(6);
  const uris = (await client.result("resources/list")).resources.map(({ uri }) => uri);
  expect(uris).toEqual([
    "same://one",
    "a://r1",
    "a://r2",
    "a://r3",
    "loadout://b/same://one",
    "b://r1",
    "b://r2",
    "b://r3",
  ]);
  expect([await read(uris[0]), await read(uris[4])]).toEqual([
    { uri: uris[0], text: "a same://one" },
    { uri: uris[4], text: "b same://one" },
  ]);

  expect((await client.request("resources/read", { uri: "made://by-a-call" })).error.data).toEqual({
    uri: "made://by-a-call",
  });
  await client.call("b__whole");
  expect((await read("made://by-a-call")).text).toBe("b made://by-a-call");
  expect(m.events("resources/read", "a").map(({ params }) => params.uri)).toEqual(["same://one"]);
});

test("clients that share a server and use the same ids each get their own progress, and cancel their own calls", async ({
  gateway,
}) => {
  const m = gateway({ a: {} });
  const [one, two] = await Promise.all([m.client(), m.client()]);
  await Promise.all([
    one.call("a__wait", { ms: 100 }, { _meta: { progressToken: 1 } }),
    two.call("a__wait", { ms: 50 }, { _meta: { progressToken: 1 } }),
  ]);
  expect([one, two].map((client) => client.notices("progress"))).toEqual(
    ["100", "50"].map((message) => [{ progressToken: 1, progress: 1, message }]),
  );

  for (const [who, client] of [one, two].entries())
    void client.request("tools/call", { name: "a__wait", arguments: { who } });
  await until(() => expect(m.called()).toHaveLength(4));
  const idOf = (who: number) => m.events("tools/call").find(({ params }) => params.arguments.who === who).id;
  const cancelled = () => m.events("notifications/cancelled").map(({ params }) => params.requestId);
  two.send({ method: "notifications/cancelled", params: { requestId: two.lastId } });
  await until(() => expect(cancelled()).toEqual([idOf(1)]));
  one.child.stdin.end();
  await until(() => expect(cancelled()).toEqual([idOf(1), idOf(0)]));
  expect(m.pids()).toHaveLength(1);
});

test("sampling and elicitation go to the client whose call is running", async ({ gateway }) => {
  const m = gateway({ a: {} });
  const clients = await Promise.all([
    m.client({ capabilities: SAMPLING }),
    m.client({ capabilities: { ...SAMPLING, elicitation: {} } }),
  ]);
  for (const [who, client] of clients.entries())
    client.answer = ({ params }) => ({ who, asked: params.messages?.[0].content.text });
  const answers = await Promise.all(clients.map((client, who) => client.value("a__ask", sample(`from ${who}`, 100))));
  expect(answers).toEqual([0, 1].map((who) => ({ who, asked: `from ${who}` })));

  const form = {
    method: "elicitation/create",
    params: { message: "?", requestedSchema: { type: "object", properties: {} } },
  };
  expect(await clients[1].value("a__ask", form)).toEqual({ who: 1 });
  expect((await clients[0].value("a__ask", form)).error.message).toMatch(/does not support elicitation/);
  expect(clients[0].heard.filter(({ id }) => id !== undefined)).toHaveLength(1);
});

test.concurrent("a question with two possible owners goes to neither, and a client that does not answer holds nobody up", async ({
  gateway,
}) => {
  const m = gateway({ a: {} });
  const [one, two] = await Promise.all([m.client({ capabilities: SAMPLING }), m.client({ capabilities: SAMPLING })]);
  void one.request("tools/call", { name: "a__wait" });
  await until(() => expect(m.called()).toEqual(["wait"]));
  expect((await two.value("a__ask", sample("whose?"))).error.message).toMatch(/two clients/);
  expect([...one.heard, ...two.heard].filter(({ id }) => id !== undefined)).toEqual([]);
  one.send({ method: "notifications/cancelled", params: { requestId: one.lastId } });

  let reply: (answer: object) => void;
  one.answer = () => new Promise((done) => (reply = done));
  two.answer = () => ({ who: 2 });
  const slow = one.value("a__ask", sample("take your time"));
  await until(() => expect(reply).toBeDefined());
  expect(await two.value("a__ask", sample("meanwhile"))).toEqual({ who: 2 });
  reply!({ who: 1 });
  expect(await slow).toEqual({ who: 1 });
});

test.concurrent("roots are the project's folder, but are not offered to a server whose arguments name its folders", async ({
  gateway,
}) => {
  const m = gateway({}, { ".git/HEAD": "", "src/x": "", "~/other/.git/HEAD": "", "~/data/x": "" });
  const files = m.scripted("files");
  m.servers({ a: {}, all: { share: "user" }, files: { ...files, args: [...files.args, m.path("~/data")] } });
  for (const [cwd, root] of [
    ["src", "."],
    ["~/other", "~/other"],
  ]) {
    const client = await m.client({ cwd });
    for (const name of ["a__ask", "all__ask"])
      expect((await client.value(name, { method: "roots/list" })).roots).toMatchObject([
        { uri: pathToFileURL(m.path(root)).href },
      ]);
  }
  const offered = (server: string) => m.events("initialize", server).map(({ capabilities }) => "roots" in capabilities);
  expect(["a", "all", "files"].map(offered)).toEqual([[true, true], [false], [false]]);
});

test.concurrent("each client has its own log level and subscriptions, which outlast a crash of the server", async ({
  gateway,
}) => {
  const m = gateway({ a: {} });
  const [one, two] = await Promise.all([m.client(), m.client()]);
  const tell = (client: typeof one, method: string, params?: object) =>
    client.call("a__tell", { method: `notifications/${method}`, params });
  await one.result("logging/setLevel", { level: "debug" });
  await two.result("logging/setLevel", { level: "error" });
  for (const client of [two, one])
    for (const level of ["debug", "error"]) await tell(client, "message", { level, data: "x" });
  expect([one, two].map((client) => client.notices("message").map(({ level }) => level))).toEqual([
    ["debug", "error"],
    ["error"],
  ]);
  expect(m.events("logging/setLevel").map(({ params }) => params.level)).toEqual(["error", "debug"]);

  const uri = "a://r1";
  const counts = () => ["subscribe", "unsubscribe"].map((verb) => m.events(`resources/${verb}`).length);
  for (const client of [one, two]) await client.result("resources/subscribe", { uri });
  await one.result("resources/unsubscribe", { uri });
  expect(counts()).toEqual([1, 0]);
  await one.call("a__crash");
  await until(() => expect(counts()).toEqual([2, 0]));
  await tell(one, "resources/updated", { uri });
  await until(() => expect(two.notices("resources/updated")).toEqual([{ uri }]));
  expect(one.notices("resources/updated")).toEqual([]);

  for (const list of ["prompts", "resources"]) {
    const before = two.notices(`${list}/list_changed`).length;
    await tell(one, `${list}/list_changed`);
    await until(() => expect(two.notices(`${list}/list_changed`)).toHaveLength(before + 1));
  }
  await two.close();
  await until(() => expect(counts()).toEqual([2, 1]));
});

test.concurrent("row 34: a changed list is announced, and new tools work for a client that ignores that", async ({
  gateway,
}) => {
  const m = gateway({ a: {} });
  const [one, two] = await Promise.all([m.client(), m.client()]);
  expect(one.greeting.capabilities.tools).toEqual({ listChanged: true });
  await one.call("a__grow", { name: "fern" });
  await until(() => expect(two.notices("tools/list_changed")).toHaveLength(1));
  expect(await two.names()).toContain("a__fern");
  await one.call("a__grow", { name: "moss", quietly: true });
  expect(textOf(await two.call("a__moss"))).toBe("ran moss");

  const before = two.notices("tools/list_changed").length;
  m.servers({ a: {}, b: { expose: "search" } });
  await until(() => expect(two.notices("tools/list_changed").length).toBeGreaterThan(before));
  expect(await two.value("call_tool", { name: "b__echo", arguments: { x: 1 } })).toEqual({ x: 1 });
});

test.concurrent("row 39: long and odd names become short and distinct, and map back", async ({ gateway }) => {
  const names = [`${"x".repeat(59)}a`, `${"x".repeat(59)}b`, "fs.read/file", "fs_read_file", "查询"];
  const TOOLS = JSON.stringify(names.map((name) => ({ name, inputSchema: { type: "object" } })));
  const m = gateway({
    [`${"long".repeat(10)} server.v2`]: { env: { TOOLS } },
    a__b: { env: { TOOLS } },
    a: { env: { TOOLS } },
  });
  const client = await m.client();
  const listed = await client.names();
  expect(new Set(listed).size).toBe(15);
  for (const [at, name] of listed.entries()) {
    expect(`mcp__loadout__${name}`).toMatch(/^[\w-]{1,64}$/);
    expect(textOf(await client.call(name))).toBe(`ran ${names[at % 5]}`);
  }
  expect([...m.events("tools/call")].map(({ server }) => server.slice(0, 4))).toEqual(
    ["long", "a__b", "a"].flatMap((server) => Array(5).fill(server)),
  );
});

test.concurrent("rows 40 and 41: a schema that would lose the server is repaired, and calls are held to the original", async ({
  gateway,
}) => {
  const branch = (key: string) => ({ type: "object", properties: { [key]: { type: "string" } }, required: [key] });
  const tools = [
    { name: "union", inputSchema: { oneOf: [branch("id"), branch("url")] } },
    { name: "bare", inputSchema: { properties: {}, $defs: { Unused: { type: "string" } } } },
    { name: "none" },
  ];
  const m = gateway({ a: { env: { TOOLS: JSON.stringify(tools) } } });
  const client = await m.client();
  const listed = (await client.result("tools/list")).tools;
  expect(listed.map(({ inputSchema }) => inputSchema.type)).toEqual(["object", "object", "object"]);
  expect(JSON.stringify(listed)).not.toMatch(/"oneOf"|Unused/);
  expect(await client.call("a__union", {})).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/union of mcp\/a/) }],
  });
  await client.call("a__union", { id: "1" });
  expect(m.called()).toEqual(["union"]);
});

test.concurrent("search mode lists two fixed tools, starts nothing until it is searched, and finds new tools", async ({
  gateway,
}) => {
  const m = gateway({
    a: { expose: "search", tools: { deny: ["delete_*"] }, env: { INSTRUCTIONS: "Mind A." } },
    b: { expose: "search" },
  });
  const client = await m.client();
  const before = await client.result("tools/list");
  expect(before.tools.map(({ name }) => name)).toEqual(["search_tools", "call_tool"]);
  expect(m.pids()).toEqual([]);
  const search = (query: string) => client.value("search_tools", { query });
  const first = await search("whole, with every key; echo or wait");
  expect(first.tools).toHaveLength(5);
  expect(first.tools).toContainEqual(
    expect.objectContaining({ name: "a__whole", inputSchema: WHOLE_TOOL.inputSchema }),
  );
  expect([first.instructions, (await search("echo")).instructions]).toEqual([{ a: "Mind A." }, undefined]);
  expect((await search("delete all")).tools.map(({ name }) => name).filter((name) => name.includes("delete"))).toEqual([
    "b__delete_all",
  ]);

  await client.call("call_tool", { name: "a__grow", arguments: '{"name": "water"}' });
  await until(async () => expect((await search("ferns")).tools[0].name).toBe("a__water"));
  expect(await client.call("call_tool", { name: "a__whole" })).toEqual(WHOLE_RESULT);
  for (const [args, text] of [
    [{ name: "a__delete_all" }, /not allowed/],
    [{ name: "a__eco" }, /tool not found.*a__echo/],
    [{}, /needs a name/],
    [{ name: "a__echo", arguments: [1] }, /an object/],
  ] as const)
    expect(await client.call("call_tool", args)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(text) }],
    });
  expect(m.called()).toEqual(["grow", "whole"]);
  expect(client.notices("tools/list_changed")).toEqual([]);

  m.servers({ a: { expose: "search" }, listed: {} });
  expect((await client.result("tools/list")).tools.slice(0, 2)).toEqual(before.tools);
  expect((await client.call("call_tool", { name: "listed__echo" })).isError).toBe(true);
});
