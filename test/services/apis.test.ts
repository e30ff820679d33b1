import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { LIMITS } from "../../src/system/limits.ts";
import { failureOf } from "../support/failures.ts";
import { listen } from "../support/http.ts";
import { hubWith } from "./support.ts";

const KEY = "plain/words+key";

async function rig() {
  const seen: any[] = [];
  const url = await listen(async (request, response) => {
    const { method, url: path, headers } = request;
    seen.push({ method, path, headers, body: await text(request) });
    const [, route, value] = /\/(\w+)\/(\d+)$/.exec(path!) ?? [];
    const sofar = seen.filter((one) => one.path === path).length;
    if (route === "status")
      response.writeHead(Number(value), { "retry-after": "0", location: "/elsewhere" }).end(`no ${KEY}`);
    else if (route === "flaky") response.writeHead(sofar < 3 ? Number(value) : 200, { "retry-after": "0" }).end("ok");
    else if (route === "large")
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(`"${"\\n".repeat(Number(value) / 2 - 1)}"`));
    else if (route === "cut") response.writeHead(200).write("half", () => response.destroy());
    else if (route !== "silent") {
      const echo = [KEY, KEY.replace("/", "\\/"), encodeURIComponent(KEY)].map((one) => `"${one}"`);
      response.writeHead(200, { "x-echo": KEY, "set-cookie": "session=1" }).end(`[${echo.join()}]`);
    }
  });
  const http = { type: "http", base_url: `${url}/v2`, api_key: "${file://keys.env#KEY}" };
  const providers = {
    plain: http,
    queried: { ...http, base_url: `${url}/v2?code=fixed`, auth: "x-key" },
    hasty: { ...http, timeout: 100, max_retries: 0 },
    limited: { ...http, rate_limit: { rpm: 0.01, burst: 1 }, max_retries: 0 },
    keyless: { ...http, api_key: "${UNSET}" },
    claude: { ...http, type: "anthropic", base_url: url },
  };
  const hub = hubWith(
    { files: {} },
    {
      "~/.loadout/api/all.yaml": stringify(providers, { aliasDuplicateObjects: false }),
      "~/.loadout/keys.env": { text: `KEY=${KEY}`, mode: 0o600 },
    },
  );
  const send = (request: object, api = "plain", run = hub.begin()) => hub.runtime.apis.request(api, request, run);
  return { ...hub, url, seen, send };
}

test("a request goes below the base with the key, which never comes back", async () => {
  const { url, seen, send, begin } = await rig();
  const run = begin();
  const headers = { Authorization: "Bearer other", Host: "other.test", "X-Mine": "1" };
  const reply = await send(
    { path: "a b/é?x=1", params: { q: "a&b=c", n: [1, 2], no: null }, headers, json: { a: 1 } },
    "Plain",
    run,
  );
  expect(seen[0]).toMatchObject({ method: "POST", path: "/v2/a%20b/%C3%A9?x=1&q=a%26b%3Dc&n=1&n=2", body: '{"a":1}' });
  expect(seen[0].headers).toMatchObject({ authorization: `Bearer ${KEY}`, host: new URL(url).host, "x-mine": "1" });
  expect(seen[0].headers.traceparent).toContain(run.span.traceId);
  expect(run.warnings).toHaveLength(2);
  expect([reply.text, reply.headers["x-echo"], reply.headers["set-cookie"]]).toEqual([
    '["***","***","***"]',
    "***",
    undefined,
  ]);

  for (const path of ["", "?a=1", `${url}/v2/next?page=2`, "/a..b/%2Fc"]) await send({ path });
  await send({ path: "/x", params: { a: 1 }, headers: { "X-Key": "other" } }, "queried");
  expect(seen.slice(1).map(({ path }) => path)).toEqual([
    "/v2",
    "/v2?a=1",
    "/v2/next?page=2",
    "/v2/a..b/%2Fc",
    "/v2/x?a=1&code=fixed",
  ]);
  expect(seen.at(-1).headers["x-key"]).toBe(KEY);

  seen.length = 0;
  expect(await send({ path: "/status/302" })).toMatchObject({ status: 302, headers: { location: "/elsewhere" } });
  expect(await send({ path: "/status/404" })).toMatchObject({ status: 404, text: "no ***" });
  await send({ path: "/models" }, "claude");
  expect(seen.map(({ path }) => path)).toEqual(["/v2/status/302", "/v2/status/404", "/v1/models"]);
  expect(seen[2].headers).toMatchObject({ "x-api-key": KEY, "anthropic-version": expect.any(String) });
});

test("what may not be sent is refused before anything is", async () => {
  const { url, seen, send } = await rig();
  const outside = [
    "..",
    "/a/../../b",
    "%2e%2E/b",
    "a/..%2fb",
    "a%2f..%2f..",
    "..\\b",
    "/..;/b",
    "%252e%252e/b",
    ".\t./b",
    `${url}/v20`,
    url.slice(5),
  ];
  const cases: [object, string, string, string?][] = [
    ...outside.map((path) => [{ path }, "PermissionDeniedError", "does not stay below"] as any),
    [{ path: "/messages", json: {} }, "PermissionDeniedError", "can only read", "claude"],
    [{ path: "/messages", method: "get", json: {} }, "InvalidInputError", "has no body", "claude"],
    [{ params: { code: "mine" } }, "InvalidInputError", "sets the parameter code", "queried"],
    [{ method: "trace" }, "InvalidInputError", "no method"],
    [{ headers: { a: "1\r\nb: 2" } }, "InvalidInputError", "cannot be sent"],
    [{ text: "x".repeat(LIMITS.apiMessageBytes + 1) }, "LimitError", "16 MB"],
    [{}, "APIError", "UNSET", "keyless"],
    [
      {},
      "ConfigError",
      'files is an MCP server, not an API: declare it as mcp://files, and reach it with get_mcp_client("files")',
      "files",
    ],
  ];
  for (const [request, name, words, api] of cases)
    expect(await failureOf(send(request, api))).toMatchObject({ name, message: expect.stringContaining(words) });
  expect(seen).toEqual([]);
});

test("only what is safe is repeated, within the provider's limits", async () => {
  const { seen, send, begin } = await rig();
  const cases: [string, string, number, object][] = [
    ["GET", "/flaky/503", 3, { status: 200 }],
    ["POST", "/flaky/429", 3, { status: 200 }],
    ["POST", "/status/503", 1, { name: "APIError", transient: false, data: { status: 503 } }],
    ["PUT", "/status/500", 3, { name: "APIError", transient: true }],
    ["GET", "/status/401", 1, { name: "APIError", transient: false, message: "api/plain answered HTTP 401: no ***" }],
    ["POST", "/cut/1", 1, { name: "APIError", transient: false }],
    ["GET", `/large/${LIMITS.apiMessageBytes}`, 1, { status: 200 }],
    ["GET", `/large/${LIMITS.apiMessageBytes + 2}`, 1, { name: "LimitError" }],
  ];
  for (const [method, path, requests, outcome] of cases) {
    seen.length = 0;
    expect(await send({ method, path }).catch((error) => error), path).toMatchObject(outcome);
    expect(seen.length, path).toBe(requests);
  }
  expect((await failureOf(send({ path: "/silent/1" }, "hasty"))).message).toContain("silent for 100 ms");
  await send({}, "limited");
  seen.length = 0;
  expect((await failureOf(send({}, "limited"))).message).toContain("rate_limit");
  expect(await failureOf(send({}, "plain", begin({ inject: ["api:1"] })))).toMatchObject({
    name: "APIError",
    data: { injected: true },
  });
  expect(seen).toEqual([]);
});
