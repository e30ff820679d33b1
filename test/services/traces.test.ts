import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { RETENTION } from "../../src/hub/retention.ts";
import { TRACE_FILE_BYTES } from "../../src/runtime/traces/files.ts";
import { readTrace, recentTraces } from "../../src/runtime/traces/read.ts";
import { TraceStore } from "../../src/runtime/traces/store.ts";
import { versionStats } from "../../src/runtime/traces/version-stats.ts";
import { RunError } from "../../src/system/run-errors.ts";
import { step } from "../../src/system/run.ts";
import { Span } from "../../src/system/trace.ts";
import { runtimeOn } from "../runtime/support.ts";
import { machine, STATE } from "../support/machine.ts";

const FOLDER = `${STATE}/traces`;
const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);

test("logs shows the runtime's records among the daemon's lines, and draws a call tree", async () => {
  const m = machine();
  const runtime = runtimeOn(m);
  const run = runtime.begin("skill call");
  const failing = step(run, "skill/crawl", "call", async (skill) => {
    skill.span.fields.version = "2";
    skill.span.log("info", `fetching \x1b[2J with ${TOKEN}`, { password: "hunter22", pages: 3 });
    skill.span.log("debug", "below the level");
    await step(skill, "api/deepseek", "chat", async ({ span }) => void (span.fields.tokens = 812));
    await step(skill, "mcp/web", "open", async ({ span }) => {
      span.fields.memory_bytes = 48 * 2 ** 20;
      span.log("info", "out of pages", { relayed: true });
      m.write({
        [`${STATE}/daemon/daemon.log`]: `2020-01-01T00:00:00.000Z [daemon] listens\n${new Date().toISOString()} [mcp/web] out of pages\n`,
      });
      throw new RunError("MCPError", "mcp/web gave no result", { cause: new Error("it exited") });
    }).catch((cause) => Promise.reject(new RunError("SkillError", "no page", { cause })));
  });
  run.span.end(await failing.catch((error) => error));
  runtime.shared.traces.flush();
  const id = run.span.traceId;

  const drawn = m
    .run(`logs --trace ${id.slice(0, 6).toUpperCase()}`)
    .stdout.replace(/[\d.]+ m?s\b/g, "T")
    .split("\n");
  expect(drawn.slice(1)).toEqual([
    "runtime skill call  T  failed",
    "└─ skill/crawl call  T  failed  version=2",
    "   ├─ info: fetching \\u001b[2J with ******** password=******** pages=3",
    "   ├─ api/deepseek chat  T  tokens=812",
    "   ├─ mcp/web open  T  failed  memory=48 MB",
    "   │  ├─ info: out of pages",
    "   │  └─ MCPError: mcp/web gave no result",
    "   │     caused by SkillError: it exited",
    "   └─ SkillError: no page",
    "",
  ]);
  expect(m.json("logs --trace last")).toMatchObject({
    trace_id: id,
    roots: [{ error: { cause: { cause: { message: "it exited" } } } }],
  });

  const { lines, records } = m.json("logs");
  expect(lines).toHaveLength(7);
  expect(lines[0]).toBe("2020-01-01T00:00:00.000Z [daemon] listens");
  expect(records.filter(({ message }) => message === "out of pages")).toMatchObject([
    { component: "mcp/web", trace_id: id },
  ]);
  expect(m.json("logs skill/Crawl -n 1").lines).toEqual([
    expect.stringMatching(/\[skill\/crawl\] call .*no page, caused by MCPError.* trace=\w{12}$/),
  ]);
  expect(m.run("logs --trace ../x").code).toBe(2);
  await expect(readTrace(runtime.host, "0".repeat(32))).rejects.toThrow("there is no trace");
  expect([m.mode(FOLDER), m.mode(`${FOLDER}/${day(0)}.000000.jsonl`), m.filesWith(TOKEN)]).toEqual([0o700, 0o600, []]);
});

test("writers share files of bounded size and age, and a newer format is left alone", async () => {
  const line = '{"version":1}\n';
  const recent = Array.from({ length: RETENTION.traces.count }, (_, at) => [
    `${FOLDER}/${day(1)}.${String(at).padStart(6, "0")}.jsonl`,
    `${line}{"torn`,
  ]);
  const m = machine({ [`${FOLDER}/${day(RETENTION.traces.days + 1)}.000000.jsonl`]: line });
  const { host } = runtimeOn(m);
  const stores = [new TraceStore(host), new TraceStore(host)];
  const write = (at: number, fields = {}) => {
    const span = new Span(stores[at % 2].add, "runtime", `run ${at}`);
    span.log("info", "word ".repeat(5000), fields);
    span.end();
    stores[at % 2].flush();
  };
  write(0, { all: "x".repeat(100_000) });
  expect(readdirSync(m.path(FOLDER))).toEqual([`${day(0)}.000000.jsonl`]);
  expect(m.read(`${FOLDER}/${day(0)}.000000.jsonl`).length).toBeLessThan(9000);

  m.write({ ...Object.fromEntries(recent), [`${FOLDER}/${day(0)}.000000.jsonl`]: line.padEnd(TRACE_FILE_BYTES - 100) });
  for (let at = 1; at <= 4; at += 1) write(at);
  const names = readdirSync(m.path(FOLDER));
  expect([names.length, names[0], names.at(-1)]).toEqual([
    RETENTION.traces.count,
    `${day(1)}.000002.jsonl`,
    `${day(0)}.000001.jsonl`,
  ]);
  expect((await recentTraces(host)).map(({ name }) => name)).toEqual(["run 4", "run 3", "run 2", "run 1"]);

  m.write({ [`${FOLDER}/${day(0)}.000002.jsonl`]: '{"version":2}\n' });
  const before = m.snapshot(FOLDER);
  write(0);
  expect(stores[0].problem?.message).toContain("a newer Loadout");
  await expect(recentTraces(host)).rejects.toThrow("a newer Loadout");
  expect(m.snapshot(FOLDER)).toEqual(before);
});

test("a version's error rate leaves out injected and cached calls, and callers' mistakes", async () => {
  const runtime = runtimeOn(machine());
  const run = runtime.begin("test");
  const steps: [string, string, object, any?][] = [
    ["skill/a", "call", { version: "1" }],
    ["skill/a", "call", { version: "2" }, "SkillTimeoutError"],
    ["skill/a", "call", { version: "2" }, "MissingParameterError"],
    ["skill/a", "call", { version: "2" }],
    ["skill/a", "call", { version: "2" }, "InvalidInputError"],
    ["skill/a", "call", { version: "2", injected: true }, "MCPError"],
    ["skill/a", "call", { version: "2", cached: true }],
    ["mcp/a", "call", { version: "2" }],
    ["prompt/p", "render", { version: "1" }, "MissingParameterError"],
    ["prompt/p", "render", { version: "1" }, "TemplateError"],
    ["prompt/p", "render", { version: "1", fallback: "plain" }],
  ];
  for (const [component, name, fields, type] of steps) {
    const span = run.span.child(component, name);
    Object.assign(span.fields, fields);
    span.end(type && new RunError(type, "failed"));
  }
  runtime.shared.traces.flush();
  const stats = [...(await versionStats(runtime.host))].map(([item, versions]) => [item, Object.fromEntries(versions)]);
  expect(Object.fromEntries(stats)).toEqual({
    "skill/a": { 1: { calls: 1, errors: 0 }, 2: { calls: 3, errors: 2 } },
    "prompt/p": { 1: { calls: 2, errors: 2 } },
  });
});
