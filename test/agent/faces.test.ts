import { createRequire } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import { chunk, fails, openStream, silent } from "../proxy/upstream.ts";
import { STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { converse } from "../support/terminal.ts";
import { call, lastOf, MODEL, read, scene, signal, textOf, write } from "./support.ts";

const loadout = createRequire(import.meta.url)("loadout");
const CTRL = { c: "\x03", d: "\x04" };

describeWith(["script"], "on a terminal", () => {
  test("a chat streams, asks, goes on after Ctrl-C, and leaves on Ctrl-D", async () => {
    const streamsOn = (heard: any) => void openStream(heard).write(chunk({ content: "STILL \x1b[2JWRITING" }));
    const s = await scene([streamsOn, [write("yes", "line one\nline two"), write("no")], "FINISHED"]);
    const { code, screen } = await converse(s.m, `agent chat --model ${MODEL}`, [
      ["> ", "first\r"],
      ["WRITING", CTRL.c],
      ["Interrupted.", "second\rpasted\r"],
      ["Allow it?", "y\r"],
      ["path: no", "n\r"],
      ["FINISHED", CTRL.d],
    ]);
    expect(code).toBe(0);
    expect(screen).toContain("STILL \\u001b[2JWRITING");
    expect(screen).toMatch(/wants to use write_file.*line one\s+line two.*loadout agent chat --resume \d+-/s);
    expect(await s.model.heard[0].wasCut).toBe(true);
    expect(textOf(s.requests()[1])).toMatch(/first\n+second\npasted$/);
    expect(s.results()).toEqual([expect.stringContaining("Created"), "Error: Permission denied by the user."]);
  });

  test("one task asks too, and Ctrl-C at the question ends the run", async () => {
    const s = await scene([write("a"), write("a", "again"), write("b")]);
    const { code, screen } = await converse(s.m, `agent run task --model ${MODEL}`, [
      ["Allow it?", "a\r"],
      ["path: b", CTRL.c],
    ]);
    expect([code, s.m.read("a"), s.m.has("b")]).toEqual([1, "again", false]);
    expect(screen).toContain("Interrupted.");
  });
});

test("a chat from a pipe takes a prompt a line, in one run", async () => {
  const s = await scene(["one", "two"]);
  const outcomes = await s.cli(["agent", "chat", "--model", MODEL], 0, "first\r\n\r\nsecond");
  expect(outcomes).toMatchObject([{ result: "one" }, { result: "two", run_id: outcomes[0].run_id }]);
  expect(textOf(s.requests()[1])).toMatch(/first\none\nsecond$/);
});

test("over HTTP: a run, its events, a failure, and a caller or a daemon that goes away", async () => {
  const s = await scene(
    [[read("a"), write("b"), write("c")], "plain", read("a"), "streamed", read("a"), fails(401), silent, silent],
    { a: "A" },
  );
  s.m.env.LOADOUT_TOKEN = "token-of-this-test";
  const daemon = s.start(["start", "--port", "0", "--no-health", "--drain-timeout", "0"]);
  const { port } = await vi.waitFor(() => JSON.parse(s.m.read(`${STATE}/daemon/daemon.json`)), 60_000);
  const post = (body: object, more?: object) =>
    fetch(`http://127.0.0.1:${port}/api/agent/runs`, {
      method: "POST",
      headers: { authorization: `Bearer ${s.m.env.LOADOUT_TOKEN}` },
      body: JSON.stringify({ task: "THE TASK", model: MODEL, ...body }),
      ...more,
    });
  const answer = async (body: object) => post(body).then(async (response) => [response.status, await response.json()]);

  expect((await post({}, { headers: {} })).status).toBe(401);
  expect(await answer({ allow: ["write_file(b)"] })).toMatchObject([
    200,
    { result: "plain", stop_reason: "done", turns: 2 },
  ]);
  expect([s.m.has("b"), s.m.has("c")]).toEqual([true, false]);
  const stream = await (await post({ stream: true, resume: "last", task: "AGAIN" })).text();
  expect([...stream.matchAll(/^data: (.*)$/gm)].map(([, event]) => JSON.parse(event))).toMatchObject([
    { type: "start" },
    { type: "call", tool: "read_file" },
    { type: "result", text: "A" },
    { type: "text", text: "streamed" },
    { type: "end", stop_reason: "done" },
  ]);
  expect(textOf(s.requests()[2])).toMatch(/plain\nAGAIN$/);
  expect(await answer({ max_turns: 1 })).toMatchObject([
    200,
    { stop_reason: "max_turns", stop_message: expect.any(String) },
  ]);
  expect(await answer({})).toMatchObject([502, { stop_reason: "model_unavailable", error: { type: "APIError" } }]);
  expect(await answer({ allow: ["nonsense"] })).toMatchObject([400, { error: { type: "InvalidInputError" } }]);

  const leaving = new AbortController();
  void post({}, { signal: leaving.signal }).catch(() => {});
  await vi.waitFor(() => expect(s.model.heard).toHaveLength(7), 60_000);
  leaving.abort();
  expect(await s.model.last.wasCut).toBe(true);
  const last = answer({});
  await vi.waitFor(() => expect(s.model.heard).toHaveLength(8), 60_000);
  daemon.child.kill("SIGTERM");
  expect(await last).toMatchObject([200, { stop_reason: "aborted" }]);
  await daemon.done;
  expect(s.m.json("agent list --limit 2").runs).toMatchObject([{ status: "aborted" }, { status: "aborted" }]);
});

test("as a library, with a tool of the program's own", async () => {
  const asked = signal();
  const s = await scene([[call("price", { sku: "a" }), call("price", {})], "It is 7.", asked.give]);
  const runtime = loadout.openRuntime({ cwd: s.m.project, env: s.m.env });
  onTestFinished(() => runtime.close());
  const price = {
    name: "price",
    description: "Looks it up",
    input: { type: "object", required: ["sku"] },
    run: ({ sku }: any) => ({ sku, price: 7 }),
  };
  const onEvent = () => {
    throw new Error("a slip");
  };
  expect(await runtime.runAgent("THE TASK", { model: MODEL, tools: [price], allow: ["price"], onEvent })).toMatchObject(
    {
      result: "It is 7.",
      warnings: ["onEvent failed: Error: a slip"],
    },
  );
  expect([lastOf(s.requests()[0]), ...s.results()]).toEqual([
    "THE TASK",
    '{"sku":"a","price":7}',
    expect.stringContaining('"sku" is missing'),
  ]);
  await expect(runtime.runAgent("x", { model: "none/x" })).rejects.toThrow(loadout.NotFoundError);
  await expect(runtime.runAgent("x", { model: MODEL, tools: [{ ...price, name: "bash" }] })).rejects.toThrow(
    loadout.InvalidInputError,
  );

  const running = runtime.runAgent("x", { model: MODEL });
  await asked.given;
  await runtime.close();
  expect(await running).toMatchObject({ stop_reason: "aborted" });
});
