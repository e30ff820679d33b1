import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Runtime } from "../../src/runtime/runtime.ts";
import { FileCache } from "../../src/runtime/skills/cache.ts";
import { until } from "../gateway/support.ts";
import { runtimeOn } from "../runtime/support.ts";
import { hostOf } from "../support/host.ts";
import { Machine, machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { callerOf, callerOn, SETTINGS, skill, SKILLS, UNBOXED } from "./support.ts";

test("the store drops what has expired and then the oldest, within each space", async () => {
  const m = machine();
  const cache = new FileCache(hostOf(m), { entries: 8, bytes: 1000 });
  await cache.set("quiet", "key", "1", 60);
  await cache.set("quiet", "brief", "1", 0);
  for (let key = 0; key < 30; key += 1) await cache.set("many", `${key}`, "1", 60).then(() => cache.settle());
  for (let key = 0; key < 6; key += 1)
    await cache.set("large", `${key}`, "1".repeat(400), 60).then(() => cache.settle());
  const kept = async (space: string, count: number) =>
    (await Promise.all(Array.from({ length: count }, (_, key) => cache.get(space, `${key}`)))).filter(Boolean).length;
  expect([await kept("many", 30), await kept("large", 6)]).toEqual([8, 2]);
  expect(await cache.get("many", "0")).toBeUndefined();
  expect([await cache.get("quiet", "key"), await cache.get("quiet", "brief")]).toEqual(["1", undefined]);
});

test("an entry that is cut short is a miss, and a newer one is refused untouched", async () => {
  const m = machine();
  const cache = new FileCache(hostOf(m));
  await cache.set("space", "key", '"whole"', 60);
  await cache.settle();
  const top = m.path(`${STATE}/skills/cache`);
  const path = join(top, readdirSync(top, { recursive: true }).at(-1) as string);
  writeFileSync(path, m.read(path).slice(0, -2));
  expect(await cache.get("space", "key")).toBeUndefined();
  writeFileSync(path, '{"version":2}\n');
  await expect(cache.set("space", "key", "1", 60)).rejects.toThrow("a newer Loadout");
  const sweeper = new FileCache(hostOf(m), { entries: 0, bytes: 0 });
  await sweeper.set("space", "other", "1", 60).then(() => sweeper.settle());
  expect(await sweeper.get("space", "other")).toBeUndefined();
  expect(m.read(path)).toBe('{"version":2}\n');
});

describeWith(["python3"], "a skill's cache", () => {
  const SEEN = 'seen = cache.get(given["key"])\ncache.set(given["key"], True, ttl=given.get("ttl"))\nreturn seen';
  const RANDOM =
    'import time\ntime.sleep(given.get("wait", 0))\nif given.get("fail"): raise Exception(os.urandom(8).hex())\nreturn os.urandom(8).hex()';
  const m = new Machine({
    [SETTINGS]: UNBOXED,
    ...skill("seen", "", SEEN),
    ...skill("neighbour", "", SEEN),
    ...skill("kept", "cache: true\nenv: { A: '${A:-a}' }", RANDOM),
    ...skill("brief", "cache: 0.2", RANDOM),
  });
  const { runtime, call, result, failure } = callerOn(m);

  test("is its own, outlasts the process and expires", async () => {
    expect([await result("seen", { key: "a" }), await result("neighbour", { key: "a" })]).toEqual([null, null]);
    expect(await callerOf(runtimeOn(m)).result("seen", { key: "a" })).toBe(true);
    await result("seen", { key: "b", ttl: 0 });
    expect(await result("seen", { key: "b" })).toBe(null);
  });

  test("keeps whole results by input, variables and code, and never an error or an injected run", async () => {
    const first = await call("kept", { a: 1, b: 2 });
    expect([first.cached, await call("kept", { b: 2, a: 1 })]).toMatchObject([
      false,
      { cached: true, result: first.result },
    ]);
    const elsewhere = new Runtime(runtime.shared, { ...hostOf(m), env: { ...m.env, A: "b" } }, {});
    const others = [
      await result("kept", { a: 2, b: 2 }),
      await result("kept", { a: 1, b: 2 }, { inject: ["mcp:1"] }),
      await callerOf(elsewhere).result("kept", { a: 1, b: 2 }),
    ];
    elsewhere.close();
    expect(await result("kept", { a: 1, b: 2 })).toBe(first.result);
    m.edit(`${SKILLS}/kept/main.py`, "calls = 0", "calls = 1");
    expect([...others, await result("kept", { a: 1, b: 2 })]).not.toContain(first.result);
    expect((await failure("kept", { fail: 1 })).message).not.toBe((await failure("kept", { fail: 1 })).message);
    const brief = await result("brief");
    await until(async () => expect(await result("brief")).not.toBe(brief));
  });

  test("joins equal calls, and goes on when the first is cancelled", async () => {
    const together = await Promise.all([1, 2, 3].map(() => result("kept", { wait: 0.05 })));
    expect(new Set(together).size).toBe(1);
    const first = new AbortController();
    const calls = [call("kept", { wait: 0.2 }, { signal: first.signal }), call("kept", { wait: 0.2 })];
    await until(() => expect(runtime.shared.skills.inFlight.size).toBe(1));
    first.abort();
    expect((await Promise.allSettled(calls)).map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  });

  test.each(["enable_cache: false", "cache_ttl: 0"])("keeps nothing with %s", async (key) => {
    m.write({ [SETTINGS]: `runtime: { sandbox: off, ${key} }` });
    expect(await result("kept")).not.toBe(await result("kept"));
    expect([await result("seen", { key }), await result("seen", { key })]).toEqual([null, null]);
  });
});
