import { readFileSync } from "node:fs";
import { makeSkills, writeFiles } from "../../skills.mjs";
import { scriptedServer } from "../home.mjs";
import { callSkill, skillFiles } from "./skills.mjs";
import { need, openStream, REPLIES, times } from "./stage.mjs";

const KILOBYTE = "Read the file before you change it, and say what you did. ".repeat(18).slice(0, 1000);
const TARGETS = "targets: [claude-code, codex, goose]\n";

const withSkills = (args, done) => (stage, count) => {
  stage.write({ ".loadout/loadout.yaml": TARGETS });
  writeFiles(stage.path(".loadout/skills"), makeSkills(count));
  return async () => need(done.test(await stage.cli(args)), `${args[0]} did not do its job`);
};

/** After the sync, the file at `path` has to hold `last(size)`. */
const synced = (filesFor, path, last) => (stage, size) => {
  stage.write({ ".loadout/loadout.yaml": TARGETS, ...filesFor(size) });
  return async () => {
    await stage.cli(["sync"]);
    need(readFileSync(stage.path(path), "utf8").includes(last(size)), `${path} was not written`);
  };
};

const servers = (count) => ({
  ".loadout/mcp/servers.yaml": times(count, (index) => `server${index}:\n  command: run\n  args: [a, b]\n`).join(""),
});
const lastServer = (count) => `server${count - 1}`;
const rules = (count) =>
  Object.fromEntries(times(count, (index) => [`.loadout/rules/r${index}.md`, `Rule ${index}.\n`]));

const CONFIGS = {
  JSON: [
    ".claude.json",
    (count) => `{\n"projects": {${times(count, (at) => `\n  "/p${at}": { "trust": "yes", "n": [1, 2] }`)}\n}\n}\n`,
    10_000,
  ],
  TOML: [
    ".codex/config.toml",
    (count) => times(count, (at) => `[projects."/p${at}"]\ntrust = "yes"\n\n`).join(""),
    2000,
  ],
  YAML: [".config/goose/config.yaml", (count) => times(count, (at) => `p${at}:\n  trust: yes\n`).join(""), 2000],
};

/** After one small request, so that loading the code is not counted. `send` gives a reply that has to hold `done`. */
const served =
  (options, send, done, repeat = 5) =>
  async (stage, size) => {
    await stage.startWith(options(size));
    const once = async (at) => {
      const { status, text } = await send(stage, at);
      need(status === 200 && done(text, at), `a wrong reply: ${text.slice(-200)}`);
    };
    await once(1);
    return async () => {
      for (let turn = 0; turn < repeat; turn++) await once(size);
    };
  };

const conversation = (count) =>
  times(count, (at) => [
    {
      role: "user",
      content: at === 0 ? KILOBYTE : [{ type: "tool_result", tool_use_id: `t${at - 1}`, content: KILOBYTE }],
    },
    { role: "assistant", content: [{ type: "tool_use", id: `t${at}`, name: "read", input: { at } }] },
  ])
    .flat()
    .slice(0, -1);

const request = (model) =>
  served(
    () => ({}),
    (stage, size) => stage.ask(model, "", { messages: conversation(size) }),
    (text) => text.includes("hello"),
    20,
  );

const streaming = (count) => ({
  odd(heard) {
    const { head, text, tail } = REPLIES[heard.format];
    openStream(heard).end(head + text("word ").repeat(count) + tail);
  },
});

const PROMPT = {
  ".loadout/prompts/all.yaml": { digest: { parameters: ["rows"], context_window: 10_000_000 } },
  ".loadout/prompts/digest.j2": "{% for row in rows %}{{ loop.index }}. {{ row }}\n{% endfor %}",
};

export const JOBS = [
  { name: "skills synced", usual: 200, prepare: withSkills(["sync"], /skill/) },
  { name: "skills linted", usual: 200, prepare: withSkills(["lint", "--json"], /^\[/) },
  { name: "skills indexed and searched", usual: 500, prepare: withSkills(["search", "sample"], /skill-\d/) },
  { name: "servers in one config", usual: 300, prepare: synced(servers, ".codex/config.toml", lastServer) },
  {
    name: "rules in one Markdown file",
    usual: 1500,
    prepare: synced(rules, ".codex/AGENTS.md", (count) => `Rule ${count - 1}.`),
  },
  ...Object.entries(CONFIGS).map(([format, [path, textOf, usual]]) => ({
    name: `entries of a ${format} config that is edited`,
    usual,
    prepare: synced(
      (count) => ({ ...servers(1), [path]: textOf(count) }),
      path,
      () => "server0",
    ),
  })),
  { name: "turns of 1 KB in a request, passed through", usual: 500, prepare: request("same/m") },
  { name: "turns of 1 KB in a request, translated", usual: 500, prepare: request("chat/m") },
  {
    name: "events of a stream, translated",
    usual: 3000,
    prepare: served(
      streaming,
      (stage, size) => stage.ask(size > 1 ? "chat/odd" : "chat/m", "Hello", { stream: true }),
      (text) => text.includes("message_stop"),
    ),
  },
  {
    name: "KB in an MCP result",
    usual: 2000,
    prepare: served(
      () => ({ files: { ".loadout/mcp/servers.yaml": { sound: scriptedServer() } } }),
      (stage, size) => stage.callTool("sound__huge", { bytes: 1000 * size }),
      (text, size) => text.length > 1000 * size,
    ),
  },
  {
    name: "rows in a skill's result",
    usual: 10_000,
    prepare: served(
      () => ({ files: skillFiles() }),
      (stage, rows) => callSkill(stage, { rows }),
      (text, rows) => text.includes(`"row":${rows - 1}`),
    ),
  },
  {
    name: "KB of values in a prompt",
    usual: 200,
    prepare: served(
      () => ({ files: PROMPT }),
      (stage, size) => stage.send("/api/prompts/digest/render", { data: { rows: times(size, (at) => at + KILOBYTE) } }),
      (text, size) => text.includes(`${size}. `),
    ),
  },
];
