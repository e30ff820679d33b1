import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect } from "vitest";
import { CLI } from "../support/machine.ts";
import { CONFORMANCE, expectGone, type GatewayMachine, test, textOf, toolsNamed, until } from "./support.ts";

const FORM = {
  method: "elicitation/create",
  params: { message: "Name?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } },
};
const modernOnly = { command: process.execPath, args: [CONFORMANCE, "modern"], expose: "gateway" };
const envelope = (capabilities = {}) => ({
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": capabilities,
});

async function modernClient(m: GatewayMachine) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ada" } }));
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", "serve"], cwd: m.project, env: m.env }),
  );
  m.atEnd(() => client.close());
  return client;
}

test.concurrent("the SDK's modern client reaches servers of both eras, with their questions and their changes", async ({
  gateway,
}) => {
  const m = gateway({ old: {}, new: modernOnly });
  const client = await modernClient(m);
  expect(client.getProtocolEra()).toBe("modern");
  expect(JSON.parse(textOf(await client.callTool({ name: "old__ask", arguments: FORM })))).toEqual({
    action: "accept",
    content: { name: "Ada" },
  });
  expect(textOf(await client.callTool({ name: "new__test_input_required_result_multi_round" }))).toMatch(/step2.*Ada/);
  expect(m.called()).toEqual(["ask"]);

  const heard: string[] = [];
  client.fallbackNotificationHandler = async ({ method, params }) =>
    void heard.push(`${method} ${String(params?.uri)}`);
  const stream = await client.listen({ toolsListChanged: true, resourceSubscriptions: ["old://r1"] });
  await until(() => expect(m.events("resources/subscribe")).toHaveLength(1));
  for (const uri of ["old://r2", "old://r1"])
    await client.callTool({
      name: "old__tell",
      arguments: { method: "notifications/resources/updated", params: { uri } },
    });
  await client.callTool({ name: "new__test_trigger_tool_change" });
  await until(() =>
    expect(heard.slice(-2)).toEqual([
      "notifications/resources/updated old://r1",
      "notifications/tools/list_changed undefined",
    ]),
  );
  expect(heard.join()).not.toContain("r2");
  await stream.close();
  await until(() => expect(m.events("resources/unsubscribe")).toHaveLength(1));
});

test.concurrent("a legacy client and a shell reach a server that is modern only", async ({ gateway }) => {
  const m = gateway({ new: modernOnly });
  const client = await m.client({ capabilities: { elicitation: {}, sampling: {} } });
  client.answer = ({ method }) =>
    method === FORM.method
      ? { action: "accept", content: { name: "Ada" } }
      : { role: "assistant", model: "m", content: { type: "text", text: "Hello" } };
  const text = textOf(await client.call("new__test_input_required_result_multiple_inputs"));
  for (const part of ["Ada", "Hello", m.project]) expect(text).toContain(part);
  await client.call("new__test_tool_with_logging");
  expect(client.notices("message")).toHaveLength(3);
  expect(await m.output("mcp call new test_simple_text")).toBe("Plain text.\n");
  expect(m.run("mcp call new test_sampling")).toMatchObject({ code: 1, stderr: expect.stringContaining("sampling") });
});

test.concurrent("a legacy server's call stays parked for a modern client, and is never run twice", async ({
  gateway,
}) => {
  const m = gateway({ old: {} });
  const client = m.raw();
  const call = (more = {}, name = "old__ask") =>
    client.request("tools/call", { name, arguments: FORM, _meta: envelope({ elicitation: {} }), ...more });
  const { inputRequests, requestState, resultType } = (await call()).result;
  const [key] = Object.keys(inputRequests);
  expect([resultType, inputRequests[key]]).toEqual(["input_required", FORM]);
  const inputResponses = { [key]: { action: "decline" } };
  for (const wrong of [`${requestState}x`, `x${requestState}`, undefined])
    expect((await call({ requestState: wrong, inputResponses })).error.code).toBe(-32602);
  expect((await call({ requestState, inputResponses }, "old__echo")).error.code).toBe(-32602);
  const again = (await call({ requestState, inputResponses: {} })).result;
  expect(again.inputRequests).toEqual(inputRequests);
  expect(textOf((await call({ requestState: again.requestState, inputResponses })).result)).toBe(
    '{"action":"decline"}',
  );
  expect((await call({ requestState: again.requestState, inputResponses })).error.code).toBe(-32602);
  expect(m.called()).toEqual(["ask"]);

  const log = { method: "notifications/message", params: { level: "error", data: "x" } };
  for (const level of [{}, { "io.modelcontextprotocol/logLevel": "info" }])
    await client.result("tools/call", { name: "old__tell", arguments: log, _meta: { ...envelope(), ...level } });
  expect(client.notices("message")).toHaveLength(1);
});

test.concurrent("a legacy server that ignores or dies of the modern greeting still serves a modern client", async ({
  gateway,
}) => {
  const m = gateway({ mute: { env: { ON_PROBE: "silence" } }, frail: { env: { ON_PROBE: "crash" } } });
  const client = m.raw();
  const results = await Promise.all(
    ["mute", "frail"].map((server) => client.result("tools/call", { name: `${server}__echo`, _meta: envelope() })),
  );
  expect(results).toMatchObject([0, 1].map(() => ({ resultType: "complete", content: [{ text: "{}" }] })));
  expect([m.pids("mute").length, m.pids("frail").length]).toEqual([1, 2]);
  await expectGone(m.pids("frail").slice(0, 1));
});

test.concurrent("batches are answered, and a flawed message leaves nobody waiting", async ({ gateway }) => {
  const TOOLS = toolsNamed("answer", "echo", "wait");
  const m = gateway({
    a: { env: { TOOLS, BANNER: "\uFEFFLoading..." } },
    dies: { env: { BANNER: "Set API_KEY first", DIE_IF: "/" } },
    itself: { command: process.execPath, args: [CLI, "mcp", "serve"], expose: "gateway" },
  });
  const client = await m.client();
  const batch = [
    { id: "one", method: "ping" },
    { id: "two", method: "tools/call", params: { name: "a__echo" } },
    { id: "three", method: "tools/call", params: { name: "a__wait" } },
    { method: "notifications/cancelled", params: { requestId: "three" } },
  ];
  client.child.stdin.write(`${JSON.stringify(batch.map((message) => ({ jsonrpc: "2.0", ...message })))}\n`);
  await until(() => expect(client.batches).toMatchObject([["one", "two"].map((id) => ({ id, result: {} }))]));
  expect((await client.request("tools/call", [1])).error.code).toBe(-32600);
  expect(await client.result("ping", null!)).toEqual({});

  const answered = (line: string) => client.call("a__answer", { line });
  expect(await answered('{"jsonrpc":"2.0","id":ID,"result":{"content":[]},"error":null}')).toEqual({ content: [] });
  expect(await answered('[{"jsonrpc":"2.0","id":ID,"result":{"content":[]}}]')).toEqual({ content: [] });
  expect(textOf(await answered('{"jsonrpc":"2.0","id":ID,"error":"boom"}'))).toMatch(/not valid.*may have run/);
  for (const depth of [20_000, 500_001]) {
    const deep = `{"jsonrpc":"2.0","id":ID,"result":{"content":[],"a":${"[".repeat(depth)}${"]".repeat(depth)}}}`;
    expect(textOf(await answered(deep))).toContain("nested more than 1000 levels deep");
  }
  expect(textOf(await client.call("dies__echo"))).toContain("Set API_KEY first");
  expect(textOf(await client.call("itself__a__echo"))).toContain("cannot be one of its own servers");
});
