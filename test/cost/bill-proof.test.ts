import { mkdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { countTokens } from "../../src/models/tokens.ts";
import { CLIENT_IDS, type ClientId, programOf, runClient, type RunOptions } from "../clients/driver.ts";
import { json } from "../support/items.ts";
import { type Files, type Machine, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { nameOf, page, prose, realisticTools, serverOf, several, skillsIn } from "./bill-fixtures.ts";
import { billFor } from "./in-process.ts";

const TOLERANCE = 0.05;
const HUB = "~/.loadout";
/** Some clients name their session, in a number of tokens that differs from run to run. */
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
const SERVERS = `${HUB}/mcp/servers.yaml`;

/** o200k over the request's text and the JSON of its tools. A provider does not show the model a deferred one. */
function tokensIn(value: any, key = ""): number {
  if (key === "tools" && Array.isArray(value))
    return countTokens(JSON.stringify(value.filter((tool) => !tool.defer_loading)));
  if (typeof value === "string")
    return /^(?:text|content|instructions|system)$/.test(key) ? countTokens(value.replace(UUID, "")) : 0;
  const inner = Object.entries(typeof value === "object" ? (value ?? {}) : {});
  return inner.reduce((total, [name, one]) => total + tokensIn(one, name), 0);
}

/** Adds files step by step, and compares what each step adds to the bill with what it adds to the real request. */
class Trial {
  readonly m: Machine;
  bill: any;
  text = "";
  #last = { predicted: 0, sent: 0 };
  #bare = this.#last;

  constructor(
    readonly client: ClientId,
    readonly options: Partial<RunOptions> = {},
  ) {
    this.m = machine({ [`${HUB}/loadout.yaml`]: `targets: [${client}]\n` });
    this.m.git("init");
    // Claude Code tells the model of uncommitted files, which is no cost of the items in them.
    if (client === "claude-code") this.m.write({ ".git/info/exclude": "*\n" });
    mkdirSync(this.m.path("~/tmp"));
  }

  async measure(): Promise<void> {
    const { m, client, options } = this;
    // Before the sync, so that the bill is a prediction in every sense.
    this.bill = await billFor(m, client, options.model);
    m.json("sync");
    // Some clients name the temporary folder, so it has to stay the same.
    const env = { TMPDIR: m.path("~/tmp"), ...options.env };
    const result = await runClient(client, { home: m.home, cwd: m.project, defers: true, ...options, env });
    expect(result.exit, result.stdout + result.stderr).toBe(0);
    this.text = result.text;
    this.#last = { predicted: this.bill.total, sent: tokensIn(result.body) };
  }

  /** Takes the hub's items away. The next step starts from the first measurement, which saves a run. */
  emptied(): this {
    for (const path of [
      ...["skills", "commands", "agents", "rules", "mcp"].map((kind) => `${HUB}/${kind}`),
      "AGENTS.md",
      "GEMINI.md",
    ])
      if (this.m.has(path)) this.m.remove(path);
    this.#last = this.#bare;
    return this;
  }

  async expectPredicted(what: string, files: Files): Promise<void> {
    if (this.#last.sent === 0) await this.measure().then(() => (this.#bare = this.#last));
    const before = this.#last;
    this.m.write(files);
    await this.measure();
    const [predicted, sent] = [this.#last.predicted - before.predicted, this.#last.sent - before.sent];
    const error = (predicted - sent) / sent;
    const line = `${this.client}, ${what}: predicted ${predicted}, sent ${sent}, error ${(error * 100).toFixed(1)}%`;
    if (process.env.LOADOUT_TEST_FIGURES) console.log(line);
    expect.soft(sent, line).toBeGreaterThan(40);
    expect.soft(Math.abs(error), line).toBeLessThanOrEqual(TOLERANCE);
  }

  servers(more = {}): Files {
    const entry = (name: string) => ({ ...serverOf(this.m.path(`~/${name}.json`)), ...more });
    return {
      "~/tracker.json": json({ tools: realisticTools(12), instructions: `${prose(0, 300)}\n${prose(1, 200)}` }),
      "~/wiki.json": json({ tools: realisticTools(6, 12), resources: [{ uri: "wiki://home", name: "home" }] }),
      [SERVERS]: json({ tracker: entry("tracker"), "team-wiki": entry("wiki") }),
    };
  }
}

const describing = (index: number) => prose(index, 80 + ((index * 131) % 500));

const SKILLS_AND_COMMANDS = {
  ...skillsIn(`${HUB}/skills`, 10, (index) =>
    index % 3 ? describing(index) : `${prose(index, 90)}\n${prose(3, 200)}`,
  ),
  [`${HUB}/skills/by-hand/SKILL.md`]: page("by-hand", prose(1, 400), "disable-model-invocation: true\n"),
  ...several(
    4,
    (name, index) => ({
      [`${HUB}/commands/${name}.md`]: `---\ndescription: ${JSON.stringify(prose(index, 120))}\n---\nDo $ARGUMENTS\n`,
    }),
    20,
  ),
};
const AGENTS = several(6, (name, index) => ({
  [`${HUB}/agents/${name}.md`]: page(name, describing(index), index % 2 ? "tools: Read, Grep, Glob\n" : ""),
}));
const RULES = {
  ...several(3, (name, index) => ({
    [`${HUB}/rules/${name}.md`]: `# ${name}\n\n- ${prose(index, 400)}\n- ${prose(index + 1, 200)}\n`,
  })),
  [`${HUB}/rules/typed.md`]: `---\nglobs: ["src/**/*.ts"]\n---\n${prose(2, 900)}\n`,
  "AGENTS.md": `# The project\n\n${prose(5, 1200)}\n`,
  "GEMINI.md": "@AGENTS.md\n",
};

async function expectExposures(trial: Trial): Promise<void> {
  onTestFinished(() => void trial.m.run("stop"));
  const files = trial.servers();
  const { tracker, "team-wiki": wiki } = JSON.parse(files[SERVERS] as string);
  // A client adds tools for the wiki's resources, even while the wiki is behind the search.
  const servers = { notes: { ...wiki, expose: "search" }, tracker: { ...tracker, expose: "skill" } };
  await trial.expectPredicted("servers as search and skill", { ...files, [SERVERS]: json(servers) });
  await trial.expectPredicted("servers as gateway", {
    [SERVERS]: json({
      ...servers,
      wiki: { ...wiki, expose: "gateway" },
      more: { ...tracker, expose: "gateway", tools: { deny: ["review_*"] } },
    }),
  });
}

/** The bill names the skills that lose their description, or in Codex their entry. */
async function expectOverflow(trial: Trial, count: number): Promise<void> {
  await trial.expectPredicted(
    `${count} skills`,
    skillsIn(`${HUB}/skills`, count, (index) => `Marker${index}. ${prose(index, 290)}`),
  );
  const indexes = Array.from({ length: count }, (_, index) => index);
  const isWhole = (index: number) =>
    trial.text.includes(trial.client === "codex" ? `- ${nameOf(index)}:` : `Marker${index}.`);
  const lost = indexes.filter((index) => !isWhole(index)).map((index) => `skill/${nameOf(index)}`);
  expect(lost.length).toBeGreaterThan(0);
  expect(trial.bill.overflow.items.map(({ item }: any) => item).sort()).toEqual(lost.sort());
}

const OVERFLOWS_AT: Partial<Record<ClientId, number>> = { "claude-code": 100, codex: 400, "copilot-cli": 60 };

describeWith(["git", ...CLIENT_IDS.map(programOf)], "the bill, against what the real clients send", () => {
  test.each(CLIENT_IDS)("%s, as it comes: each kind of item", async (client) => {
    const trial = new Trial(client);
    await trial.expectPredicted("skills and commands", SKILLS_AND_COMMANDS);
    if (client !== "pi") await trial.expectPredicted("subagents", AGENTS);
    await trial.expectPredicted("rules", RULES);
    if (client !== "pi") await trial.expectPredicted("servers", trial.servers());
    expect(trial.m.json(["cost", "--targets", client]).targets[0].total, "the built CLI").toBe(trial.bill.total);
    if (client === "claude-code" || client === "opencode") await expectExposures(trial.emptied());
    if (OVERFLOWS_AT[client]) await expectOverflow(trial.emptied(), OVERFLOWS_AT[client]);
  });

  const OTHER_MODES: [ClientId, string, Files, Partial<RunOptions>][] = [
    ["claude-code", "deferral off", { "~/.claude/settings.json": json({ env: { ENABLE_TOOL_SEARCH: "false" } }) }, {}],
    ["codex", "deferral off", {}, { model: "unlisted-model" }],
    ["qwen-code", "deferral off", { "~/.qwen/settings.json": json({ tools: { toolSearch: { enabled: false } } }) }, {}],
    ["copilot-cli", "deferral on", {}, { model: "claude-sonnet-4.5", env: { COPILOT_PROVIDER_TYPE: "anthropic" } }],
  ];
  test.each(OTHER_MODES)("%s, %s: servers", async (client, mode, settings, options) => {
    const trial = new Trial(client, options);
    trial.m.write(settings);
    await trial.expectPredicted(`servers, ${mode}`, trial.servers());
  });

  test("claude-code, with a small window: a list of 40 skills overflows", () =>
    expectOverflow(new Trial("claude-code", { model: "claude-haiku-4-5" }), 40));
});
