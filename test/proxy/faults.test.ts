import { describe, expect, onTestFinished, test, vi } from "vitest";
import { proxied, until } from "./support.ts";
import { fails, FORMATS, hangsUp, json, openStream, REPLIES, says, silent, type Step, streams } from "./upstream.ts";

const error = (status: number, fields: unknown, headers?: object) => json(status, { error: fields }, headers);
const CHAT = REPLIES["openai-compatible"];
const thrice = (step: Step) => [step, step, step];

/** How often the target is asked, whether the next one is, and what an Anthropic client is told where there is none. */
const CLASSES = {
  transient: [3, true, /api_error|overloaded_error|timeout_error/],
  "rate limit": [3, true, /rate_limit_error/],
  "out of money": [1, true, /billing_error/],
  auth: [1, true, /authentication_error|permission_error/],
  moderation: [1, false, /permission_error/],
  overflow: [1, false, /invalid_request_error.*prompt is too long/],
  "bad request": [1, false, /invalid_request_error|request_too_large/],
  "unknown model": [1, true, /not_found_error/],
} as const;

const SIGNALS: [keyof typeof CLASSES, string, Step][] = [
  ["transient", "a broken connection", hangsUp],
  ...[408, 409, 500, 502, 503, 504, 529].map((status): any => ["transient", status, fails(status)]),
  ["transient", "a gateway's page", json(502, "<html>Bad Gateway</html>")],
  ["transient", "a 200 that is not JSON", json(200, "<html>Welcome</html>")],
  ["transient", "a 200 with an error", error(200, { code: 502, message: "the model is down" })],
  ["rate limit", "OpenAI's", error(429, { code: "rate_limit_exceeded", message: "slow" })],
  ["rate limit", "in the words of an overflow", fails(429, "maximum context length per minute")],
  ["rate limit", "in words of billing", fails(429, "You exceeded your quota, check your plan and billing details")],
  ["rate limit", "OpenRouter's 402", error(402, { metadata: { limit_source: "openrouter_in_flight_budget" } })],
  ["out of money", "402, even with advice", fails(402, "no", { "retry-after": "0", "x-should-retry": "true" })],
  ["out of money", "Gemini's 402", error(402, { code: 402, status: "RESOURCE_EXHAUSTED" })],
  ["out of money", "insufficient_quota", error(429, { type: "insufficient_quota" })],
  ...[
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
  ].map((code): any => ["out of money", code, error(429, { code })]),
  ["out of money", "Anthropic's 429", error(429, { details: { error_code: "enforced_spend_limit_reached" } })],
  ["out of money", "Anthropic's 400", fails(400, "Your credit balance is too low to access the API")],
  ["auth", "401", fails(401)],
  ["auth", "403", fails(403)],
  ["auth", "Gemini's 400", error(400, { status: "INVALID_ARGUMENT", details: [{ reason: "API_KEY_INVALID" }] })],
  ["auth", "Gemini's region", error(400, { status: "FAILED_PRECONDITION" })],
  ["moderation", "403", fails(403, "Your input was flagged")],
  ["overflow", "OpenAI's", error(400, { code: "context_length_exceeded" })],
  ["overflow", "Responses'", fails(400, "Your input exceeds the context window of this model")],
  ["overflow", "Anthropic's", fails(400, "prompt is too long: 210000 tokens > 200000 maximum")],
  ["overflow", "Gemini's", fails(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)")],
  ["overflow", "Qwen's", fails(400, "InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]")],
  ["overflow", "GLM's", fails(400, "Prompt exceeds max length")],
  ["overflow", "Groq's", fails(400, "Please reduce the length of the messages or completion.")],
  ["overflow", "DeepSeek's", fails(400, "This model's maximum context length is 65536 tokens")],
  ...[400, 413, 422].map((status): any => ["bad request", status, fails(status)]),
  ["unknown model", "Ollama's plain string", error(404, "model not found")],
];

test.each(SIGNALS)("%s: %s", async (kind, _, step) => {
  const [attempts, failsOver, told] = CLASSES[kind];
  const { ask, a, b } = await proxied({ policy: { failuresToOpen: 99 } });
  a.steps = [...thrice(step), ...thrice(step)];
  expect((await ask("both", { format: "anthropic" })).status === 200).toBe(failsOver);
  expect([a.heard.length, b.heard.length]).toEqual([attempts, Number(failsOver)]);
  const alone = await ask("a/m", { format: "anthropic" });
  expect([alone.text, alone.headers["x-should-retry"]]).toEqual([expect.stringMatching(told), "false"]);
});

describe("retries", () => {
  test("back off, and stop at max_retries", async () => {
    const { ask, a, logged } = await proxied({ a: { max_retries: 3 }, policy: { firstBackoffMs: 8 } });
    a.steps = thrice(fails(500));
    expect((await ask("a/m")).text).toContain("from a");
    const shares = logged.map((line, retry) => Number(/in (\d+) ms/.exec(line)![1]) / (8 * 2 ** retry));
    expect(shares.map((share) => share >= 0.75 && share <= 1)).toEqual([true, true, true]);
  });

  test("follow x-should-retry", async () => {
    const { ask, a } = await proxied();
    a.steps = [fails(400, "no", { "x-should-retry": "true" }), fails(500, "no", { "x-should-retry": "false" })];
    expect([(await ask("a/m")).status, a.heard.length]).toEqual([500, 2]);
  });

  const retryInfo = (retryDelay: string) => ({ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay });

  test.each([
    ["retry-after-ms, before retry-after", fails(429, "wait", { "retry-after-ms": "50", "retry-after": "900" })],
    ["retry-after", fails(503, "wait", { "retry-after": "0.05" })],
    ["Gemini's RetryInfo", error(429, { details: [retryInfo("0.05s")] })],
  ])("wait for %s", async (_, step) => {
    const { ask, a } = await proxied();
    a.steps = [step];
    expect((await ask("a/m")).status).toBe(200);
    expect(a.heard[1].at - a.heard[0].at).toBeGreaterThan(45);
  });

  const inTenMinutes: Step = (heard) =>
    fails(429, "wait", { "retry-after": new Date(Date.now() + 600_000).toUTCString() })(heard);
  const daily = { violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }] };

  test.each([
    ["in seconds", fails(429, "wait", { "retry-after": "600" })],
    ["as a date", inTenMinutes],
    ["of a daily quota", error(429, { details: [daily, retryInfo("1s")] })],
  ])("leave a long delay %s to the next target or the client, and cool the target down", async (_, step) => {
    const { ask, a } = await proxied();
    a.steps = [step];
    expect((await ask("both")).text).toContain("from b");
    const { status, headers } = await ask("a/m");
    expect([status, headers["x-should-retry"], a.heard.length]).toEqual([429, undefined, 1]);
    expect(Number(headers["retry-after"]) / 600).toBeCloseTo(1, 1);
  });
});

describe("failover", () => {
  /** The proxy's clock runs fast while this step lasts, and stands still otherwise. */
  function slowly(step: Step, meanwhile: Step = silent): Step {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    return (heard) => {
      step(heard);
      const ticks = setInterval(() => [meanwhile(heard), vi.advanceTimersByTime(100)], 3);
      heard.response.on("close", () => clearInterval(ticks));
    };
  }
  const keepAlive: Step = ({ response }) => response.write("\n: keep-alive\n\n");

  test.each([
    ["silence", silent, silent],
    ["keep-alives alone", openStream, keepAlive],
    ["an opening with no content", (heard) => openStream(heard).write(CHAT.head), silent],
  ] as [string, Step, Step][])("follows a timeout after %s, and the request is cut", async (_, step, meanwhile) => {
    const { ask, a } = await proxied({ a: { timeout: 1000, max_retries: 0 } });
    a.steps = [slowly(step, meanwhile)];
    expect((await ask("both", { stream: true })).text).toBe(CHAT.head + CHAT.text("from b") + CHAT.tail);
    expect(await a.last.wasCut).toBe(true);
  });

  test("does not follow a stream that outlasts the timeout while it keeps coming", async () => {
    const { ask, a } = await proxied({ a: { timeout: 1000 } });
    let left = 30;
    const more: Step = ({ response }) =>
      --left > 0 ? response.write(CHAT.text("on")) : left || response.end(CHAT.tail);
    a.steps = [slowly(openStream, more)];
    expect((await ask("both", { stream: true })).text).toBe(CHAT.text("on").repeat(29) + CHAT.tail);
  });

  const ERRORS = {
    anthropic: 'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"busy"}}\n\n',
    "openai-compatible": 'data: {"error":{"code":502,"message":"busy"}}\n\n',
    "openai-responses": 'data: {"type":"response.failed","response":{"error":{"message":"busy"}}}\n\n',
    gemini: '{"error":{"code":503,"message":"busy"}}',
  };

  test.each(FORMATS)("follows an error or an end in a stream of %s, until the first content", async (type) => {
    const { head, text } = REPLIES[type];
    const { ask, a, b, logged } = await proxied({ a: { type, max_retries: 0 }, policy: { failuresToOpen: 99 } });
    for (const ending of [ERRORS[type], ""]) {
      a.steps = [streams(head + ending)];
      expect((await ask("both", { format: type, stream: true })).text).toContain("from b");
    }
    expect(logged[0]).toBe("falling back to b/m, since a/m: busy");

    for (const format of FORMATS) {
      for (const ending of [ERRORS[type], "", 'data: {"half']) {
        a.steps = [streams(head + text("begun") + ending)];
        const reply = (await ask("both", { format, stream: true })).text;
        const last = reply.trim().split("\n").at(-1)!;
        expect(reply).toContain("begun");
        expect(JSON.stringify(JSON.parse(last.replace("data: ", "")))).toContain('"error"');
      }
    }
    expect(b.heard).toHaveLength(2);
  });

  test("does not follow a stream that stalls or breaks after its content, which ends in an error", async () => {
    const { ask, a, b } = await proxied({ a: { timeout: 1000 } });
    const begun = CHAT.head + CHAT.text("begun");
    a.steps = [
      slowly((heard) => openStream(heard).write(begun)),
      (heard) => openStream(heard).write(begun, () => hangsUp(heard)),
    ];
    expect((await ask("both", { stream: true })).text).toMatch(/begun.*"error".*1000 ms/s);
    expect((await ask("both", { stream: true })).text).toMatch(/begun.*"error".*broke off/s);
    expect(b.heard).toEqual([]);
  });

  test("follows an event that never ends, at the limit of size", async () => {
    const { ask, a, logged } = await proxied({ a: { max_retries: 0 } });
    a.steps = [(heard) => openStream(heard).write(Buffer.alloc(65 * 2 ** 20, "x"))];
    expect((await ask("both", { stream: true })).text).toContain("from b");
    expect(logged[0]).toContain("an event of over 64 MB");
  });

  test("does not follow a stream that has begun and never ends, which fails at the limit of size", async () => {
    const { ask, a } = await proxied({ a: { max_retries: 0 } });
    a.steps = [(heard) => openStream(heard).write(CHAT.text("x".repeat(2 ** 20)).repeat(65))];
    expect((await ask("both")).text).toContain("a reply of over 64 MB");
  });

  test("after an overflow goes only to a larger window", async () => {
    const { ask, a, b } = await proxied({ settings: { models: { wide: ["a/m", "b/gpt-4o", "b/gpt-4.1"] } } });
    a.steps = [fails(400, "prompt is too long: 210000 tokens > 200000 maximum")];
    expect((await ask("wide")).status).toBe(200);
    expect(b.heard.map(({ body }) => body.model)).toEqual(["gpt-4.1"]);
  });

  test("passes over a provider that is unknown or has no key, and names every failure at the end", async () => {
    const settings = { models: { all: ["gone/m", "a/m", "b/m"] } };
    const { ask, b, logged } = await proxied({ a: { api_key: "${UNSET}" }, settings });
    b.steps = [says("fine"), fails(401, "wrong key")];
    expect((await ask("all")).status).toBe(200);
    expect((await ask("all")).json.error.message).toMatch(/a\/m: .*UNSET.*; b\/m: wrong key/s);
    expect(logged[0]).toContain("gone/m is passed over");
  });
});

test("a provider that is out of money is parked and named, but asked where nobody else can serve", async () => {
  const { ask, a, b, logged } = await proxied();
  a.steps = [fails(402, "top up")];
  await ask("both");
  b.steps = [says("fine"), fails(400, "bad")];
  expect([(await ask("both")).status, (await ask("both")).status, a.heard.length]).toEqual([200, 400, 1]);
  expect(logged[0]).toMatch(/a is out of money.*top up/);
  expect((await ask("a/m")).text).toContain("from a");
  expect((await ask("both")).text).toContain("from a");
});

describe("the circuit breaker", () => {
  async function opened() {
    const setting = await proxied({ a: { max_retries: 0 } });
    setting.a.steps = Array(5).fill(fails(500, "on fire"));
    for (let turn = 0; turn < 5; turn++) await setting.ask("a/m");
    return setting;
  }

  test("opens after five failures, keeps their cause, and forgets them when the provider is mended", async () => {
    const { ask, a, provide } = await opened();
    expect((await ask("both")).text).toContain("from b");
    const { status, text, headers } = await ask("a/m");
    expect([status, text, a.heard.length]).toEqual([503, expect.stringContaining("on fire"), 5]);
    expect(Number(headers["retry-after"])).toBeGreaterThan(5);
    expect((await ask("a/other")).status).toBe(200);
    provide({ a: { api_key: "another-key" } });
    expect((await ask("a/m")).status).toBe(200);
  });

  test("lets one probe through after its time, and closes when that is answered", async () => {
    const { ask, a } = await opened();
    const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 15_000);
    onTestFinished(() => clock.mockRestore());
    a.steps = [silent];
    const probe = ask("both");
    await until(() => expect(a.heard).toHaveLength(6));
    expect((await ask("both")).text).toContain("from b");
    says("back")(a.last);
    expect((await probe).text).toContain("back");
    expect((await ask("both")).text).toContain("from a");
  });

  test("counts only failures in a row", async () => {
    const { ask, a } = await proxied();
    for (let turn = 0; turn < 4; turn++) {
      a.steps = [fails(500), fails(500)];
      expect((await ask("a/m")).status).toBe(200);
    }
  });
});
