import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { adopt } from "../../src/sync/adopt/adopt.ts";
import { sync } from "../../src/sync/sync.ts";
import { listRuns, undo } from "../../src/sync/undo/undo.ts";
import type { Host } from "../../src/system/host.ts";
import { MAIN_TOOLS } from "../../src/targets/rows/main.ts";
import { agent, json, skill } from "../support/items.ts";
import { CLI, type Files, Machine } from "../support/machine.ts";

// These call the sync layer directly, on real files, since a process for each step would make them slow.

const SEED = Number(process.env.LOADOUT_TEST_SEED ?? 20_261_225);
const RUNS = Number(process.env.LOADOUT_TEST_RUNS ?? 40);

const hostOf = (m: Machine): Host => ({
  home: m.home,
  cwd: m.project,
  platform: "linux",
  env: m.env,
  program: [process.execPath, CLI],
});

const ITEMS: Record<string, [file: string, text: (word: string) => string]> = {
  "skill/a": ["skills/a/SKILL.md", (word) => skill("a", word)],
  "skill/b": ["skills/b/SKILL.md", (word) => skill("b", word)],
  "mcp/a": ["mcp/a.yaml", (word) => `a: { command: ${word} }\n`],
  "mcp/b": ["mcp/b.yaml", (word) => `b: { url: "https://b.example/${word}" }\n`],
  "rule/a": ["rules/a.md", (word) => `Always ${word}.\n`],
  "rule/b": ["rules/b.md", (word) => `Never ${word}.\n`],
  "rule/c": ["rules/c.md", (word) => `---\nglobs: "*.ts"\n---\nTypes ${word}.\n`],
  "agent/a": ["agents/a.md", (word) => agent("a", "tools: Read", `You do ${word}.`)],
  "command/a": ["commands/a.md", (word) => `Do ${word} to $ARGUMENTS.\n`],
};

const OWN: Record<string, Files> = {
  "~": {
    "~/.claude.json": '{"own":"MINE1","mcpServers":{"mine":{"command":"mine"}}}',
    "~/.codex/config.toml": '# MINE2\r\nmodel = "x"',
    "~/.claude/CLAUDE.md": "MINE3\n",
    "~/.codex/AGENTS.md": "\uFEFFMINE4",
    "~/.config/opencode/opencode.jsonc": '{\n\t// MINE5\n\t"mcp": {},\n}\n',
    "~/.gemini/settings.json": "",
    "~/.agents/skills/mine/SKILL.md": skill("mine", "MINE6"),
  },
  ".": {
    ".mcp.json": json({ own: "MINE1" }),
    ".codex/config.toml": "# MINE2\n[mcp_servers.mine]\ncommand = 'mine'\n",
    "CLAUDE.md": "MINE3\r\n",
    "AGENTS.md": "MINE4",
    "GEMINI.md": "MINE5\n\n\n",
    ".vscode/mcp.json": "// MINE6\n",
    ".claude/skills/mine/SKILL.md": skill("mine", "MINE7"),
  },
};

const id = fc.constantFrom(...Object.keys(ITEMS));
const tools = fc.subarray(
  MAIN_TOOLS.map(({ id }) => id),
  { minLength: 1 },
);
const setting = fc.constantFrom("~", ".").chain((base) =>
  fc.record({
    base: fc.constant(base),
    own: fc.subarray(Object.entries(OWN[base]!)),
    targets: tools,
    items: fc.subarray(Object.keys(ITEMS)),
  }),
);

class World {
  readonly m: Machine;
  readonly host: Host;
  readonly hub: string;
  #words = 0;

  constructor({ base, own, targets, items }) {
    this.m = new Machine(Object.fromEntries(own));
    this.host = hostOf(this.m);
    this.hub = `${base}/.loadout`;
    this.setTargets(targets);
    for (const item of items) this.setItem(item);
  }

  word = (kind: string) => `${kind}${(this.#words += 1)}x`;
  setTargets = (targets: string[]) => this.m.write({ [`${this.hub}/loadout.yaml`]: `targets: [${targets.join()}]\n` });
  setItem = (item: string) => this.m.write({ [`${this.hub}/${ITEMS[item]![0]}`]: ITEMS[item]![1](this.word("hub")) });
  dropItem(item: string) {
    const file = ITEMS[item]![0].replace("/SKILL.md", "");
    rmSync(this.m.path(`${this.hub}/${file}`), { recursive: true, force: true });
  }

  tools = () => this.m.snapshot("~", { skip: [this.hub, "~/.local"] });
  files = (entries = this.m.snapshot("~", { skip: ["~/.local"] })) =>
    Object.keys(entries).flatMap((name) => (entries[name]!.startsWith("100") ? join(this.m.home, name) : []));
  text = () =>
    this.files()
      .map((path) => readFileSync(path, "utf8"))
      .join("\n");
}

async function check<T>(steps: fc.Arbitrary<T>, run: (world: World, steps: T) => Promise<void>) {
  const property = fc.asyncProperty(setting, steps, async (start, given) => {
    const world = new World(start);
    try {
      await run(world, given);
    } finally {
      world.m.dispose();
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS });
}

const hubStep = fc.oneof(fc.record({ set: id }), fc.record({ drop: id }), fc.record({ targets: tools }));

function changeHub(world: World, step) {
  if (step.set) world.setItem(step.set);
  if (step.drop) world.dropItem(step.drop);
  if (step.targets) world.setTargets(step.targets);
}

test("any edits of the hub, and then their removal, restore the bytes; and each sync settles", () =>
  check(
    fc.array(fc.record({ change: hubStep, only: fc.option(tools, { nil: undefined }) }), { maxLength: 5 }),
    async (world, steps) => {
      const before = world.tools();
      for (const { change, only } of [{ change: {}, only: undefined }, ...steps]) {
        changeHub(world, change);
        expect(await sync(world.host, { targets: only })).toMatchObject({ conflicts: [], errors: [] });
        expect((await sync(world.host, { targets: only })).changes).toEqual([]);
      }
      for (const item of Object.keys(ITEMS)) world.dropItem(item);
      await sync(world.host, {});
      expect(world.tools()).toEqual(before);
    },
  ));

test("undo goes back through every state that a run left, to the byte", () =>
  check(fc.array(hubStep, { maxLength: 4 }), async (world, steps) => {
    const states: unknown[] = [];
    for (const step of [{}, ...steps]) {
      changeHub(world, step);
      const before = world.tools();
      await sync(world.host, {});
      if (listRuns(world.host, {}).length > states.length) states.push(before);
    }
    for (const state of states.toReversed()) {
      expect(await undo(world.host, { steps: 1 })).toMatchObject({ conflicts: [], errors: [] });
      expect(world.tools()).toEqual(state);
    }
  }));

const anyStep = fc.oneof(
  fc.record({ hub: hubStep }),
  { arbitrary: fc.record({ handEdit: fc.nat() }), weight: 2 },
  { arbitrary: fc.record({ command: fc.constantFrom("sync", "sync", "undo", "adopt") }), weight: 4 },
);

test("no run of sync, hand edit, adopt and undo loses a word that a person wrote", () =>
  check(fc.array(anyStep, { minLength: 4, maxLength: 12 }), async (world, steps) => {
    const written = new Set<string>(world.text().match(/MINE\d/g));
    await sync(world.host, {});
    for (const step of steps) {
      if ("hub" in step) changeHub(world, step.hub);
      else if ("handEdit" in step) {
        const copies = world.files(world.tools()).filter((path) => /hub\d+x/.test(readFileSync(path, "utf8")));
        const path = copies[step.handEdit % copies.length];
        const word = world.word("edit");
        if (!path) continue;
        world.m.edit(path, /hub\d+x/, word);
        written.add(word);
      } else if (step.command === "sync") expect((await sync(world.host, {})).errors).toEqual([]);
      else if (step.command === "adopt") expect((await adopt(world.host, {})).errors).toEqual([]);
      else expect((await undo(world.host, { steps: 1 })).errors).toEqual([]);

      const text = world.text();
      expect([...written].filter((word) => !text.includes(word))).toEqual([]);
      // Once an edit is in the hub, the person may replace it there, and then the copies follow.
      for (const word of written)
        if (word.startsWith("edit") && world.m.filesWith(word, world.hub).length > 0) written.delete(word);
    }
  }));
