import { expect } from "vitest";
import { TraceExport } from "../../src/runtime/traces/otlp/export.ts";
import { otlpSettings } from "../../src/runtime/traces/otlp/settings.ts";
import { LabelValues } from "../../src/server/metrics/labels.ts";
import { LIMITS } from "../../src/system/limits.ts";
import { test, until } from "../gateway/support.ts";
import { fails } from "../proxy/upstream.ts";
import { collector, plain } from "../support/collector.ts";
import { furnish, mcpSession, serve } from "./support.ts";

const [TRACE, PARENT] = ["0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"];
const traceparent = `00-${TRACE}-${PARENT}-01`;
const KEY = "sk-ant-a1b2c3d4e5f6g7h8i9j0k1l2";

test("the daemon's work shows in its metrics, and at a collector by the time that it has left", async ({
  ownDaemon,
}) => {
  const m = ownDaemon({ one: {} });
  const model = await furnish(m, { rate_limit: { rpm: 60_000 } });
  const { batches, resources, spans, env } = await collector();
  const { child, done, member } = await serve(m, "", {
    ...env,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_EXPORTER_OTLP_HEADERS: "x-team=green%20one",
    OTEL_SERVICE_NAME: "hub",
  });
  const [alpha, scraper] = [await member("alpha", ["proxy", "mcp", "runs"]), await member("prometheus", ["metrics"])];
  await alpha.ask("a/m", { headers: { traceparent } });
  const { trace_id } = (await alpha.send("/api/skills/ask/call", {})).json;
  await alpha.send("/api/skills/ask/call", {});
  await alpha.send("/api/skills/broken/call", {});
  await alpha.send(`/api/skills/${KEY}/call`, {});
  const session = await mcpSession(alpha);
  await session.call("one__echo", { text: "a private prompt" }, { traceparent });
  await session.call("one__fail");
  model.otherwise = fails(404);
  await alpha.ask('a/made"up');
  model.otherwise = fails(500, "a private prompt");
  for (let failures = 0; failures < 5; failures += 1) await alpha.ask("a/m");
  await alpha.send("/made-up");

  const { text, headers } = await scraper.send("/metrics");
  expect(headers["content-type"]).toContain("text/plain; version=0.0.4");
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'loadout_http_requests_total{route="proxy",status="200"} 1',
      'loadout_http_requests_total{route="other",status="404"} 1',
      'loadout_http_request_duration_seconds_count{route="api"} 4',
      'loadout_token_requests_total{token="alpha",scope="proxy"} 7',
      'loadout_model_requests_total{provider="a",model="m"} 7',
      'loadout_model_requests_total{provider="a",model="other"} 1',
      'loadout_model_failures_total{provider="a",model="m",kind="transient"} 5',
      'loadout_model_tokens_total{provider="a",model="m",type="input"} 22',
      'loadout_model_first_token_seconds_count{provider="a",model="m"} 2',
      'loadout_rate_limit_wait_seconds_count{provider="a"} 8',
      'loadout_breaker_open{provider="a",model="m"} 1',
      'loadout_mcp_calls_total{server="one",outcome="ok"} 1',
      'loadout_mcp_calls_total{server="one",outcome="error"} 1',
      "loadout_mcp_servers_running 1",
      'loadout_queue_runs{status="queued"} 0',
      'loadout_skill_runs_total{skill="ask",outcome="ok"} 1',
      'loadout_skill_runs_total{skill="ask",outcome="cached"} 1',
      'loadout_skill_runs_total{skill="broken",outcome="error"} 1',
      expect.stringMatching(/^process_resident_memory_bytes \d+$/),
    ]),
  );
  expect(text).not.toMatch(/made.*up|sk-ant/);

  child.kill("SIGTERM");
  expect((await done).code).toBe(0);
  expect(batches[0]).toMatchObject({ url: "/v1/traces", headers: { "x-team": "green one" } });
  expect(plain(resources()[0].resource.attributes)).toMatchObject({ "service.name": "hub" });
  expect(spans().filter(({ traceId }) => traceId === TRACE)).toMatchObject([
    {
      name: "chat m",
      parentSpanId: PARENT,
      attributes: { "gen_ai.provider.name": "a", "gen_ai.usage.input_tokens": 11, "loadout.asked_by": "alpha" },
    },
    { name: "tools/call echo", parentSpanId: PARENT, attributes: { "gen_ai.tool.name": "echo" } },
  ]);
  const steps = (all: any[]): any[] => all.flatMap((one) => [[one.span_id, one.parent_id], ...steps(one.children)]);
  const sent = spans().filter(({ traceId }) => traceId === trace_id);
  expect(sent.map(({ name }) => name)).toEqual(["chat m", "skill/ask call", "skill call ask"]);
  expect(sent.map(({ spanId, parentSpanId }) => [spanId, parentSpanId]).reverse()).toEqual(
    steps(m.json(`logs --trace ${trace_id}`).roots),
  );
  expect(spans().find(({ name }) => name === "skill/broken call")).toMatchObject({
    status: { code: 2 },
    attributes: { "error.type": "SkillError" },
  });
  expect(Buffer.concat(batches.map(({ body }) => body)).toString()).not.toMatch(/private prompt|sk-ant/);
});

test("a daemon that started by itself sends traces only when it is asked by name", async ({ ownDaemon }) => {
  const m = ownDaemon({ one: {} });
  const { batches, env } = await collector();
  for (const LOADOUT_OTLP of ["", "on"]) {
    expect(batches).toEqual([]);
    await m.output("mcp call one echo", { env: { ...env, LOADOUT_OTLP } });
    await m.output("stop");
  }
  expect(batches).toMatchObject([{ headers: { "content-type": "application/x-protobuf" } }]);
  expect(batches[0].body.toString()).toContain("tools/call echo");
});

test("a command with a runtime of its own sends its spans before it ends", async ({ ownDaemon }) => {
  const m = ownDaemon();
  await furnish(m);
  const { spans, env } = await collector();
  await m.output("agent run go --model a/m", { env: { ...env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" } });
  expect(spans().map(({ attributes }) => attributes["gen_ai.operation.name"])).toEqual(["chat", "invoke_agent"]);
});

test("spans are dropped while a collector does not answer, and that is said once", async () => {
  const { state, spans, env } = await collector();
  const exported = new TraceExport({ env: { ...env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" } } as any);
  const logged: string[] = [];
  exported.reportTo((line) => logged.push(line));
  const span = { time: Date.now(), duration_ms: 1, trace_id: TRACE, span_id: PARENT, component: "context", name: "n" };
  let answer!: (status: number) => void;
  state.status = new Promise((done) => (answer = done));
  for (let count = 0; count < LIMITS.queuedSpans + 2000; count += 1) exported.add(span);
  await until(() => expect(spans()).toHaveLength(512));
  answer(400);
  await exported.flush();
  expect(spans()).toHaveLength(LIMITS.queuedSpans + 512);
  state.status = Promise.resolve(200);
  exported.add(span);
  await exported.flush();
  expect(logged.slice(1)).toEqual([expect.stringContaining("do not reach"), expect.stringContaining("again")]);
});

test("the standard variables say where traces go", () => {
  const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1/base/" };
  const of = (env: object) => otlpSettings({ env: { ...endpoint, ...env } } as any);
  expect(of({})).toMatchObject({ url: "http://127.0.0.1:1/base/v1/traces", protocol: "http/protobuf" });
  expect(of({ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://127.0.0.1:2/t" })).toMatchObject({
    url: "http://127.0.0.1:2/t",
  });
  for (const off of [
    { OTEL_SDK_DISABLED: "True" },
    { OTEL_TRACES_EXPORTER: "none" },
    { LOADOUT_OTLP: "off" },
    { OTEL_EXPORTER_OTLP_ENDPOINT: " " },
  ])
    expect(of(off)).toBeUndefined();
  expect(of({ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" })).toContain("http/protobuf or http/json");
  expect(of({ OTEL_EXPORTER_OTLP_ENDPOINT: "localhost:1" })).toContain("starts with http://");
});

test("a label has a bounded number of values, and no key among them", () => {
  const values = new LabelValues();
  expect(values.of(KEY)).toBe("********");
  expect(new Set(Array.from({ length: 1000 }, (_, at) => values.of(`m${at}`))).size).toBe(200);
});
