import { expect, test } from "vitest";
import { chunk, json, says, streams, Upstream } from "../proxy/upstream.ts";
import { STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, openApp } from "./support.ts";

const LONG = "f".repeat(32);
const SPANS = 5000;

const skill = (name: string, keys: string, body = "return {};") => ({
  [`~/.loadout/skills/${name}/skill.yaml`]: keys,
  [`~/.loadout/skills/${name}/index.mjs`]: `import { Skill } from "loadout/skill";\nexport default class extends Skill {\n  async execute(given) {\n${body}\n  }\n}\n`,
});

/** A run of thousands of spans, of which the last fails, and after it more health checks than the list has room for. */
function storedTraces() {
  const time = Date.now() - 60_000;
  const span = (trace_id: string, id: number, more: object) =>
    `${JSON.stringify({ version: 1, time: time + id, trace_id, span_id: `s${id}`, duration_ms: 1, ...more })}\n`;
  const steps = Array.from({ length: SPANS }, (_, at) =>
    span(LONG, at + 1, {
      parent_id: "s0",
      component: "tool/step",
      name: `number ${at + 1}`,
      error: at + 1 === SPANS ? { type: "SkillError", message: "the last step failed" } : undefined,
    }),
  );
  const root = span(LONG, 0, { component: "runtime", name: "skill call marathon", duration_ms: SPANS });
  const checks = Array.from({ length: 400 }, (_, at) =>
    span("e".repeat(32), at, { component: "runtime", name: "health" }),
  );
  const day = new Date().toISOString().slice(0, 10);
  return { [`${STATE}/traces/${day}.000000.jsonl`]: [...steps, root, ...checks].join("") };
}

describeWith(["chromium"], "the runs screen", () => {
  test("draws what fails and why, runs a skill, and shows traces of any size and a conversation", async () => {
    const provider = await new Upstream().listen();
    provider.otherwise = json(200, { data: [] });
    const m = appMachine({
      "~/.loadout/loadout.yaml": "runtime: { sandbox: off }\n",
      "~/.loadout/api/mock.yaml": `mock: { type: openai-compatible, base_url: "${provider.url}" }`,
      "~/down": "",
      "notes.txt": "water the ferns",
      ...skill(
        "shout",
        'dependencies: ["mcp://talk"]\ninput: { required: [word], properties: { word: { type: string } } }',
        'this.logger.info("about to ask");\nreturn (await this.getMcpClient("talk").call("echo", given)).text;',
      ),
      ...skill("lost", 'dependencies: ["api://gone"]'),
      ...skill("loop", 'dependencies: ["skill://loop"]'),
      ...storedTraces(),
    });
    m.atEnd(() => provider.close());
    m.servers({ voice: { capabilities: ["talk"], env: { DIE_IF: m.path("~/down") } } });
    const app = await openApp(m, "runs");
    const { page, role, click, sees } = app;

    await role("button", /gone Missing/).waitFor();
    await role("button", /loop Down/).waitFor();
    await role("button", /talk Down · any one server/).waitFor();
    await role("button", /shout Down/).press("Enter");
    await sees(/Fails through.*shout.*→.*talk.*→.*voice/, role("region", "skill/shout"));
    await role("link", "marathon").waitFor();
    await app.expectAccessible("light", "dark");
    m.remove("~/down");
    // A failure stands for a moment, so the first check may still report it.
    await expect
      .poll(async () => (await click("Check now"), await sees(/checked/), role("button", /shout Ready/).count()), {
        timeout: 30_000,
      })
      .toBe(1);
    const probes = () => provider.heard.filter(({ url }) => url.endsWith("/models")).length;

    await click("Run", role("region", "skill/shout"));
    await role("textbox", /^word/).fill("ahoy");
    await click("Run", role("dialog"));
    await sees('{"word":"ahoy"}', role("region", "Result"));
    const probed = probes();
    await role("link", "See its trace").click();
    await role("treeitem", /^mcp\/voice echo/).waitFor();
    await role("tree").press("ArrowDown");
    await sees(/info about to ask/, role("region", "The chosen span"));
    await app.expectAccessible();
    await role("tree").press("ArrowLeft");
    await role("treeitem", /^mcp\/voice echo/).waitFor({ state: "detached" });

    await role("link", "Back to the runs").click();
    await role("row", /shout Succeeded/).waitFor();
    const reading = { index: 0, id: "c", function: { name: "read_file", arguments: '{"path": "notes.txt"}' } };
    provider.steps = [
      streams(`${chunk({ tool_calls: [reading] }, "tool_calls")}data: [DONE]\n\n`),
      says("They need **water**."),
    ];
    await api(m, "POST /api/agent/runs", { task: "What do my notes say?", model: "mock/gpt-4o" });
    await role("link", "What do my notes say?").click();
    await role("treeitem", /^tool\/read_file/).waitFor();
    await role("radiogroup", "View").getByText("Conversation").click();
    await page.getByText("read_file", { exact: true }).click();
    await sees("water the ferns", role("region", "The result of read_file"));
    await sees("They need water.");

    await app.go(`runs/${LONG}`);
    await click("Next error");
    await sees("The last step failed", role("region", "The chosen span"));
    await role("treeitem", new RegExp(`number ${SPANS} Failed`)).waitFor();
    expect(await role("treeitem").count()).toBeLessThan(100);
    await app.go("runs/abc123");
    await sees("There is no trace abc123");

    // The traces that came meanwhile have set off no check.
    expect(probes()).toBe(probed);
    const { traces } = await api(m, "GET /api/traces");
    expect(traces.map(({ name }) => name)).toEqual(["agent run", "skill call shout", "skill call marathon"]);
    await api(m, "GET /api/traces?limit=0", undefined, 400);
  });
});
