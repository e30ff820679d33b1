import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { afterAll, beforeAll, expect, test } from "vitest";
import { skill } from "../callables/support.ts";
import { expectGone, GatewayMachine, RECORD, until } from "../gateway/support.ts";
import { Upstream } from "../proxy/upstream.ts";
import { LONG_LOG, sampleHub } from "./hub.ts";

const TOKEN = "token-of-this-test";
const [m, provider] = [new GatewayMachine(), new Upstream()];
const answered = new Set<string>();
let document: any;

function send(path: string, body?: unknown, { headers, ...more }: any = {}) {
  return fetch(`http://127.0.0.1:${m.daemon.port}/api${path}`, {
    method: body === undefined ? "GET" : "POST",
    body: typeof body === "string" ? body : JSON.stringify(body),
    headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    ...more,
  });
}

/** Checks the reply against what the OpenAPI document says of it. */
async function api(path: string, body?: unknown, status = 200, more?: object) {
  const response = await send(path, body, more);
  const reply: any = await response.json();
  expect(response.status, JSON.stringify(reply)).toBe(status);
  const isAt = (pattern: string) => new RegExp(`^${pattern.replace(/\{\w+\}/, ".+")}(\\?|$)`).test(`/api${path}`);
  const { operationId, responses } =
    document.paths[Object.keys(document.paths).find(isAt)!][body === undefined && status !== 405 ? "get" : "post"];
  const { schema } = (responses[status] ?? responses.default).content["application/json"];
  const check = new CfWorkerJsonSchemaValidator().getValidator({ ...schema, components: document.components });
  expect(check(reply).errorMessage).toBeUndefined();
  if (status === 200) answered.add(operationId);
  return reply;
}

beforeAll(async () => {
  m.write(sampleHub((await provider.listen()).url));
  m.start("start --port 0 --no-health", { cwd: "~", env: { LOADOUT_TOKEN: TOKEN } });
  await until(() => expect(m.has(RECORD)).toBe(true));
  document = await (await send("/openapi.json")).json();
});
afterAll(() => m.end().finally(() => provider.close()));

test("every route answers as the document says", async () => {
  const trace = "ab".repeat(16);
  const headers = { traceparent: `00-${trace}-${"cd".repeat(8)}-01` };
  expect(await api("/skills/echo/call", { input: { text: "a" } }, 200, { headers })).toMatchObject({
    result: { text: "a", times: 1 },
    trace_id: trace,
  });
  expect((await api(`/traces/${trace}`)).roots[0].children).toMatchObject([{ logs: [{ message: "echoing" }] }]);
  expect((await api("/skills")).skills).toContainEqual(
    expect.objectContaining({ name: "echo", versions: [{ version: "1", weight: 1, calls: 1, errors: 0 }] }),
  );
  expect((await api("/prompts")).prompts).toMatchObject([{ name: "brief", parameters: ["text"] }]);
  const rendered = await api("/prompts/brief/render", {
    data: { text: LONG_LOG },
    inject_failure: ["context_window:200"],
  });
  expect(rendered).toMatchObject({ window: 200, compactions: [{ parameter: "text", strategy: "truncate" }] });
  expect(rendered.tokens).toBeLessThanOrEqual(160);
  expect(await api("/tokens", { model: "gpt-4o", text: "one two" })).toMatchObject({ tokens: 2, estimated: false });
  expect((await api("/health")).items).toHaveLength(6);
  const { run_id } = await api("/agent/runs", { task: "greet", model: "mock/m" });
  expect((await api("/agent/runs")).runs).toMatchObject([{ id: run_id, task: "greet", status: "done" }]);
  expect((await api(`/agent/runs/${run_id}`)).messages).toMatchObject([{ text: "greet" }, { text: "hello" }]);
  await api("/openapi.json");
  const described = Object.values<any>(document.paths).flatMap((methods) => Object.values<any>(methods));
  // The tests of the app check the other groups.
  const ofRuntime = described.filter(({ tags }) => tags.includes("runtime"));
  expect([...answered].sort()).toEqual(ofRuntime.map(({ operationId }) => operationId).sort());
});

test.for([
  ["/skills/echo/call", {}, 400, "InvalidInputError", "text"],
  ["/skills/echo/call", { inptu: {} }, 400, "InvalidInputError", "inptu"],
  ["/skills/echo/call", { input: [1] }, 400, "InvalidInputError", "input should be an object"],
  ["/skills/echo/call", "{", 400, "InvalidInputError", "JSON"],
  ["/skills/echo/call", { inject_failure: ["x:1"] }, 400, "InvalidInputError", "x:1"],
  ["/skills/echo/call", undefined, 405, "InvalidInputError", "POST"],
  ["/skills/..%2Fecho/call", {}, 404, "NotFoundError", "../echo"],
  ["/skills/broken/call", {}, 500, "SkillError", "no luck"],
  ["/skills/ask/call", { inject_failure: ["api:1"] }, 502, "APIError", "injected"],
  ["/prompts/brief/render", { data: { text: null } }, 400, "MissingParameterError", "text"],
  ["/prompts/brief/render", { data: { text: "a" }, window: 2 }, 413, "TokenLimitExceededError", ""],
  ["/skills?project=relative", undefined, 400, "InvalidInputError", "project"],
] as const)("%s with %j is a %d", async ([path, body, status, type, words]) => {
  expect((await api(path, body, status)).error).toMatchObject({ type, message: expect.stringContaining(words) });
});

test("a body that is too deep to parse is refused unparsed", async () => {
  expect((await api("/tokens", `{"text":${"[".repeat(600_000)}`, 413)).error.message).toContain("nested more than 100");
});

test("it wants the token, and refuses a page of another origin", async () => {
  expect((await api("/skills", undefined, 401, { headers: { authorization: "Bearer other" } })).skills).toBeUndefined();
  await api("/skills/echo/call", {}, 403, { headers: { origin: "https://example.com" } });
});

test("a project's skill runs only once it is trusted", async () => {
  m.write(skill("local", "", 'return "here"', ".loadout/skills"));
  const path = `/skills/local/call?project=${encodeURIComponent(m.project)}`;
  await api("/skills/local/call", {}, 404);
  await api(path, {}, 403);
  m.json("trust --yes");
  expect((await api(path, {})).result).toBe("here");
});

test("a caller that hangs up ends the skill's process", async () => {
  const left = new AbortController();
  const call = send("/skills/slow/call", { input: { mark: m.path("pid") } }, { signal: left.signal });
  await until(() => expect(m.read("pid")).toMatch(/\d/));
  left.abort();
  await expect(call).rejects.toThrow("aborted");
  await expectGone([Number(m.read("pid"))]);
});
