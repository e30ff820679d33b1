import { expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { showHealth } from "../../src/cli/show-health.ts";
import { Terminal } from "../../src/cli/terminal.ts";
import { healthReport } from "../../src/runtime/services/health-report.ts";
import { until } from "../gateway/support.ts";
import { listen } from "../support/http.ts";
import { hubWith, skill } from "./support.ts";

const DEADLINE_MS = 3_600_000;

/** The deadline passes once a single item is still awaited, however long the others take. */
async function reportWithOneLate(...[runtime, run]: Parameters<typeof healthReport>) {
  const [set, cleared] = [vi.spyOn(globalThis, "setTimeout"), vi.spyOn(globalThis, "clearTimeout")];
  onTestFinished(() => void vi.restoreAllMocks());
  const running = () =>
    set.mock.calls.filter(
      ([, ms], at) => ms === DEADLINE_MS && !cleared.mock.calls.some(([timer]) => timer === set.mock.results[at].value),
    );
  const report = healthReport(runtime, run, DEADLINE_MS);
  await until(() => expect(running()).toHaveLength(1));
  running()[0][0]();
  return report;
}

test("the report has a line for each item, spends no tokens, and is not held up by what hangs", async () => {
  const asked: string[] = [];
  const url = await listen((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    if (request.url === "/good/v1/models") response.end('{"data": [{"id": "m"}]}');
    else if (request.url !== "/hung/v1/models") response.writeHead(request.url === "/plain" ? 404 : 401).end("no");
  });
  const at = (name: string, type = "openai-compatible") => ({ [name]: { type, base_url: `${url}/${name}` } });
  const { runtime, begin, set } = hubWith(
    {
      web: { capabilities: ["browser"], schema: "web.json" },
      store: {},
      above: { capabilities: ["notes"], dependencies: ["api://refusing"] },
    },
    {
      ...skill("crawl", ["mcp://browser", "api://good"]),
      ...skill("archive", ["mcp://store"]),
      ...skill("digest", ["skill://explain"]),
      ...skill("explain", ["mcp://notes"]),
      "~/.loadout/skills/next.yaml": "next: { command: [cat], canary: { weight: 5%, dependencies: [mcp://store] } }",
      "~/.loadout/api/all.yaml": stringify({
        ...at("good"),
        ...at("refusing"),
        ...at("hung"),
        ...at("plain", "http"),
        bad: {},
      }),
      "~/.loadout/web.json": '["who", "click"]',
      "~/.loadout/prompts/loose.j2": "Hello {{ name }}",
      "~/.loadout/loadout.yaml": "runtime: {sandbox: off, context_window_limit: 24576}",
      ".loadout/mcp/own.yaml": "theirs: {command: x}",
    },
  );
  set("store.down");
  await runtime.skills.call("crawl", {}, begin());
  await runtime.prompts.list();
  const report = await reportWithOneLate(runtime, begin());

  const error = (words: string) => ({ status: "unavailable", error: { message: expect.stringContaining(words) } });
  const measured = { status: "ready", latency_ms: expect.any(Number), memory_bytes: expect.any(Number) };
  expect(report.items).toMatchObject([
    { item: "api/good", status: "ready", latency_ms: expect.any(Number), detail: "openai-compatible, 1 model" },
    { item: "api/refusing", status: "unavailable", error: { type: "APIError", data: { status: 401 } } },
    { item: "api/hung", ...error("not ready in 3600 s") },
    { item: "api/plain", status: "ready", warnings: [] },
    { item: "api/bad", ...error("needs a type") },
    {
      item: "mcp/web",
      ...measured,
      detail: "6 tools, browser",
      warnings: [expect.stringContaining("click is missing")],
    },
    { item: "mcp/store", ...error("the disk is gone") },
    { item: "mcp/above", ...error("mcp/above → api/refusing") },
    { item: "mcp/theirs", ...error("not trusted") },
    { item: "skill/archive", ...error("skill/archive → mcp/store") },
    { item: "skill/crawl", ...measured, detail: "subprocess, not sandboxed", versions: [{ calls: 1, errors: 0 }] },
    { item: "skill/digest", ...error("skill/digest → skill/explain → mcp/above → api/refusing") },
    { item: "skill/explain", status: "unavailable", error: { type: "DependencyNotReadyError" } },
    { item: "skill/next", status: "ready", warnings: [expect.stringMatching(/in version canary.*mcp\/store/)] },
    { item: "prompt/loose", status: "ready", warnings: [expect.any(String)] },
  ]);
  expect([report.errors, asked.filter((one) => !one.startsWith("GET"))]).toEqual([[], []]);

  const terminal = new Terminal({ ...runtime.host, env: { NO_COLOR: "1" } }, {});
  const print = vi.spyOn(terminal, "print").mockImplementation(() => {});
  showHealth(terminal, report);
  const text = print.mock.calls.flat(2).join("\n");
  expect(text).toMatch(/^mcp\/web +ready +[\d.]+ m?s +\d+ MB +6 tools, browser\n {2}warning mcp\/web does not match/m);
  expect(text).toMatch(/^skill\/crawl .*needs mcp\/browser, api\/good\n {2}version .*: 0 of 1 calls failed/m);
  expect(text).toContain("6 of 15 ready.\nCompaction: at 80% of the window, which is at most 24576 tokens.");
});
