import { expect } from "vitest";
import { call, replies } from "../../agent/replies.ts";
import { fails, json as answers } from "../../proxy/upstream.ts";
import { within } from "../../sources/support.ts";
import { json } from "../../support/items.ts";
import { freePort } from "../../support/ports.ts";
import { REPLY, type Walk } from "../reader.ts";
import { COUNT, DIGEST, serverWith, skillFile } from "./fixtures.ts";

const lastOf = (body: any): string => body.messages.at(-1).content;

const FAST = { "loadout.yaml": "model: fast\nmodels: { fast: [deepseek/gpt-4o] }\n" };

const callableSkills: Walk = async (reader) => {
  const provider = await reader.provider("deepseek");
  await reader.type("loadout new skill", "Made skill/count");
  await reader.type("loadout skill call", '"words": 2');
  await reader.type("loadout skill test", "1 of 1 skill passed");
  reader.save("skills/summarize.py");
  expect(await reader.run("loadout skill call summarize --text ferns")).toContain(REPLY);
  expect(lastOf(provider.last.body)).toBe("Sum this up: ferns");
};

const sdks: Walk = async (reader) => {
  const provider = await reader.provider("deepseek");
  const browser = serverWith(reader.m, "browser", { browser_navigate: "Open a page" });
  reader.inHub({
    ...DIGEST,
    "mcp/servers.yaml": json({ browser: { ...browser, capabilities: ["browser_control"] } }),
    "api/weather.yaml": json({ weather: { type: "http", base_url: provider.url } }),
  });
  for (const file of ["brief.py", "forecast/skill.yaml", "forecast/forecast.ts"]) reader.save(`skills/${file}`);
  const brief = "loadout skill call brief --url http://localhost:3000";
  expect(await reader.run(brief)).toContain(REPLY);
  expect(lastOf(provider.last.body)).toBe("Sum up: ran browser_navigate");
  provider.steps = [fails(400), answers(200, { degrees: 12 })];
  expect(await reader.run(brief)).toContain("ran browser_navigate");
  expect(await reader.run("loadout skill call forecast --city Oslo")).toContain('"degrees": 12');
  expect(provider.last.url).toBe("/now?city=Oslo");
};

const prompts: Walk = async (reader) => {
  await reader.type("loadout new prompt", "Made prompt/digest");
  await reader.type("loadout prompt render", /Summarize[^]*Ferns are old\./);
};

const faces: Walk = async (reader) => {
  const provider = { "api/deepseek.yaml": "deepseek: { type: openai-compatible, base_url: http://127.0.0.1:9 }\n" };
  reader.inHub(COUNT);
  reader.m.write(within("hub", { ...COUNT, ...DIGEST, ...FAST, ...provider }));
  reader.substitute({ 7700: String(await freePort()) });
  await reader.type("export LOADOUT_TOKEN", /^$/);
  await reader.type("loadout start", "");
  await reader.type("curl", '"result":{"words":2}');
  expect(await reader.runModule()).toMatch(/^\{ words: 2 \}[^]*Sum up: Ferns are old\.[^]* \d+\n$/);
};

const traces: Walk = async (reader) => {
  reader.inHub({ "skills/crawl.py": COUNT["skills/count.py"] });
  const [id] = /\w{32}/.exec(await reader.run("loadout skill call crawl --text ferns"))!;
  await reader.type("loadout logs", /\[daemon\][^]*counting/);
  expect(await reader.type("loadout logs skill/crawl", "counting")).not.toContain("[daemon]");
  await reader.type("loadout logs runtime", id.slice(0, 8));
  await reader.type("loadout logs --trace", /└─ skill\/crawl call[^]*info: counting/);
};

const agent: Walk = async (reader) => {
  const { m } = reader;
  m.write({ "build.sh": "exit 1\n" });
  reader.inHub({ ...FAST, ...skillFile("pdf", "trigger: [merge PDFs]") });
  const provider = await reader.provider("deepseek");
  const edit = call("edit_file", { path: "build.sh", old_string: "1", new_string: "0" });
  provider.steps = [call("read_file", { path: "build.sh" }), "It exits with 1.", edit, "Fixed."].map((line) =>
    replies(line),
  );
  await reader.type('loadout agent run "why', "It exits with 1.");
  await reader.type('loadout agent run "fix', "Fixed.");
  expect(provider.last.text).toContain("why does the build fail?");
  expect(m.read("build.sh")).toBe("exit 0\n");
  await reader.type("loadout agent chat", REPLY, { input: "Hello\n" });
  await reader.type("loadout agent run --show-prompt", /pdf[^]*tokens/);

  provider.steps = [replies(call("price", { part: "A7" })), replies("It costs $12.")];
  expect(await reader.runModule()).toBe("It costs $12.");
  expect(lastOf(provider.last.body)).toContain("$12");

  provider.otherwise = (heard) =>
    replies(/PDFs|scans/.test(lastOf(heard.body)) ? call("load_skill", { name: "pdf" }) : "No.")(heard);
  await reader.type("loadout skill eval", /join these scans[^]*write a poem/);
};

const queue: Walk = async (reader) => {
  reader.inHub(COUNT);
  await reader.startDaemon();
  await reader.type("export LOADOUT_TOKEN", /^$/);
  await reader.type("RUN=", /^$/);
  await reader.type("curl", /event: end\n.*"result":\{"words":2\}/);
};

export const runtime = {
  "docs/queue.md": queue,
  "docs/callable-skills.md": callableSkills,
  "docs/skill-sdks.md": sdks,
  "docs/prompts.md": prompts,
  "docs/runtime.md": faces,
  "docs/traces.md": traces,
  "docs/agent.md": agent,
};
