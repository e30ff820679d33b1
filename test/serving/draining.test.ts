import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { expectGone, isAlive, test, textOf, until } from "../gateway/support.ts";
import { usageRecords } from "../proxy/support.ts";
import { FORMATS, type Heard, openStream, REPLIES, silent } from "../proxy/upstream.ts";
import { furnish, lastData, mcpSession, serve } from "./support.ts";

const CHAT = REPLIES["openai-compatible"];
const begins = (heard: Heard) => openStream(heard).write(CHAT.head + CHAT.text("so far"));
const FOR_EVER = "--drain-timeout 600000";

test("after SIGTERM it takes nothing new, and leaves when what runs has ended", async ({ ownDaemon }) => {
  const m = ownDaemon({ one: {} });
  const model = await furnish(m);
  const { child, done, owner } = await serve(m, FOR_EVER);
  const session = await mcpSession(owner);
  const notices = await session.listen();
  model.steps = [begins, silent];
  const stream = text(await owner.begin("a/m", { stream: true }));
  const skill = session.call("skill__ask");
  await until(() => expect(model.heard).toHaveLength(2));

  child.kill("SIGTERM");
  await until(async () =>
    expect(await owner.send("/health")).toMatchObject({ status: 503, json: { status: "draining" } }),
  );
  for (const refused of [await owner.ask("a/m"), await owner.send("/api/skills"), await session.post("tools/list")]) {
    expect(refused).toMatchObject({ status: 503, headers: { "retry-after": "1" } });
    expect(refused.json.error.message).toContain("Loadout is stopping");
    expect(refused.headers).not.toHaveProperty("x-should-retry");
  }
  model.heard[0].response.end(CHAT.tail);
  expect(await stream).toContain("[DONE]");
  model.heard[1].response.end(JSON.stringify(CHAT.whole("in time")));
  expect(textOf((await skill).result)).toBe("in time");
  expect([(await done).code, await notices.over, m.pids().filter(isAlive)]).toEqual([0, "ended", []]);
  expect(usageRecords(m).map(({ usage }) => usage.output)).toEqual([7, 7]);
});

test("what outlasts the drain ends with an error in its own protocol", async ({ ownDaemon }) => {
  const m = ownDaemon({ one: {} });
  const model = await furnish(m);
  const { child, done, owner } = await serve(m, "--drain-timeout 50");
  model.otherwise = begins;
  const streams = await Promise.all(FORMATS.map((format) => owner.begin("a/m", { format, stream: true })));
  const agent = await owner.open("/api/agent/runs", { task: "go", model: "a/m", stream: true });
  await until(() => expect(model.heard).toHaveLength(5));
  model.otherwise = silent;
  const [whole, skill] = [owner.ask("a/m"), owner.send("/api/skills/ask/call", {})];
  const tool = (await mcpSession(owner)).call("one__wait");
  await until(() => expect([model.heard.length, m.called()]).toEqual([7, ["wait"]]));

  child.kill("SIGTERM");
  for (const stream of streams)
    expect((await text(stream)).trim().split("\n\n").at(-1)).toContain("Loadout is stopping");
  expect(lastData(await text(agent))).toMatchObject({ type: "end", stop_reason: "aborted" });
  expect(await whole).toMatchObject({ status: 503, json: { error: { message: expect.stringContaining("stopping") } } });
  expect((await skill).json.error.message).toContain("Loadout is stopping");
  expect((await tool).result.isError).toBe(true);
  expect([(await done).code, m.pids().filter(isAlive)]).toEqual([0, []]);
  expect(usageRecords(m).map(({ error }) => error)).toEqual(Array(7).fill("cancelled"));
});

test.for(["a second signal", "loadout stop"])("%s cuts a drain short", async (how, { ownDaemon }) => {
  const m = ownDaemon({ one: {} });
  const { child, done, owner } = await serve(m, FOR_EVER);
  const tool = (await mcpSession(owner)).call("one__wait").catch(() => {});
  await until(() => expect(m.called()).toEqual(["wait"]));
  child.kill("SIGTERM");
  await until(async () => expect((await owner.send("/health")).status).toBe(503));
  if (how === "loadout stop") await m.output("stop");
  else child.kill("SIGTERM");
  expect((await done).code).toBe(0);
  await Promise.all([tool, expectGone(m.pids())]);
});
