import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { CATALOGUES, message, review } from "../../ui/src/words/messages/chinese.ts";
import { REVIEW } from "../../ui/src/words/messages/review.ts";
import { agent, ALL_TOOLS, hub, ONE_OF_EACH, skill, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";

const SOURCE = fileURLToPath(new URL("../../src/", import.meta.url));
const ENTRIES = CATALOGUES.flatMap((one) => Object.entries(one));

test("the core still says the literal parts of every template", () => {
  const source = readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts") && !/^(?:cli|agent)\b/.test(path))
    .map((path) => readFileSync(SOURCE + path, "utf8").replace(/^\s*(?:\/\/|\/?\*).*/gm, ""))
    .join("\n")
    .replace(/["'`] \+\s+["'`]/g, "")
    .replace(/\\([\\`"'$])/g, "$1");
  const parts = new Set(ENTRIES.flatMap(([english]) => english.split(/\{\d\}|¦/)));
  expect([...parts].filter((part) => !source.includes(part))).toEqual([]);
});

test("each template is there once, has the same placeholders and commands in both languages, and is reached", () => {
  const kept = (text: string) => (text.replace(/¦|(?<=\{\d)[*+#_]/g, "").match(/\{\d\}|`[^`]+`/g) ?? []).toSorted();
  for (const [english, chinese] of ENTRIES) expect(kept(chinese), english).toEqual(kept(english));
  expect(new Set(ENTRIES.map(([english]) => english.replaceAll("¦", ""))).size).toBe(ENTRIES.length);

  const unreached = ENTRIES.filter(([english, chinese]) => {
    const inner = english in REVIEW ? "runs its code" : "the disk is full";
    const valueOf = (_: string, slot: string) => (chinese.includes(`{${slot}*}`) ? inner : `7${slot}`);
    const said = english.replaceAll("¦", "").replace(/\{(\d)\}/g, valueOf);
    return (message(said) ?? review(said)) === undefined;
  });
  expect(unreached).toEqual([]);
});

test("inner messages, lists and counts are translated, and the user's text is not", () => {
  expect(
    [
      "Codex, Pi and 3 more: tools and model: the tool has no such setting",
      "only another tool can fill in ${input:key}; it starts through `loadout mcp exec`",
      "this project holds 3 items of its own, and has no hub",
      "it speaks the Responses API, and reads the key from $MY_KEY",
      'unknown profile "the disk is full, $& {0}"',
      "run of mcp/ci failed: permission denied",
      "nobody wrote a template for this text",
    ].map(message),
  ).toEqual([
    "Codex、Pi 和另外 3 项：tools 和 model：该工具没有此设置",
    "${input:key} 只有另一个工具才能替换；改由 `loadout mcp exec` 启动",
    "本项目有自己的 3 个条目，但还没有配置库",
    "它支持 Responses API，且从 $MY_KEY 读取密钥",
    "未知的配置方案“the disk is full, $& {0}”",
    "mcp/ci 的 run 失败：permission denied",
    undefined,
  ]);
  const command = "rm a and b would both be written here; not written";
  expect(review(`runs when it is used: ${command}`)).toBe(`使用时会运行：${command}`);
  expect(message("a: b; c. d, and ".repeat(20_000))).toBeUndefined();
});

const DEMANDING = {
  "mcp/more.yaml": [
    "events: { url: 'https://example.com/sse', type: sse, timeout: 5000, tools: { deny: ['drop_*'] } }",
    "keyed: { command: keyed-server, cwd: /srv, env: { KEY: '${secret:KEY}' } }",
    `leaky: { command: leaky-server, env: { KEY: ${token()} } }`,
  ].join("\n"),
  "rules/typed.md": "---\nglobs: ['*.ts']\n---\n\nSee @notes.md first.\n",
  "agents/guard.md": agent("guard", "disallowedTools: Bash\ncolor: red\npermissionMode: plan"),
  "commands/ship.md": "---\ndescription: Ship\nallowed-tools: Bash\n---\n\nShip $1 after !`git status`.\n",
  "hooks/hooks.yaml": "check: { event: PreToolUse, matcher: WebFetch, command: ./check.sh }\n",
  "permissions.yaml": "deny: ['Read(./.env)', WebFetch]\nask: ['Bash(git push *)']\nallow: ['Bash(ls *)']\n",
};

const FAULTY = {
  "skills/Bad_Name/SKILL.md": "\uFEFF---\nname: other\ndescription: Does: things\nversion: one\ntriggers: 3\n---\n",
  "skills/leaky/SKILL.md": skill("leaky", `See [it](gone.md) in /home/me/notes.\u200B\nUse ${token("b")}.`),
  "skills/needy/SKILL.md": "---\nname: needy\ndependencies: { mcp: [nowhere] }\n---\n\nGo.\n",
  "skills/empty/notes.txt": "",
  "mcp/broken.yaml": "both: { command: a, url: 'https://example.com' }\nodd: { comand: a }\n",
  "mcp/torn.yaml": "torn: [\n",
  "api/api.yaml": "local: { type: openai-compatible, base_url: nowhere }\n",
  "rules/open.md": "---\nglobs: a\n",
};

test("the losses, findings and errors of a demanding and faulty hub come out in Chinese", () => {
  const m = machine(hub("~/.loadout", ALL_TOOLS, { ...ONE_OF_EACH, ...DEMANDING, ...FAULTY }));
  const [{ losses, warnings, errors }, findings] = [m.json("sync", 1), m.json("lint", 1)];
  const [reasons, rules] = [losses.map(({ reason }) => reason), findings.map(({ rule }) => rule)];
  expect(new Set(reasons).size).toBeGreaterThan(15);
  expect(new Set(rules).size).toBeGreaterThan(10);

  const said = [
    ...reasons,
    ...[...warnings, ...errors, ...findings].flatMap((one) => [one.message, one.hint ?? []].flat()),
  ];
  // Three English words in a row, outside a command or a quotation, are a part that was missed.
  const isEnglish = (text?: string) => !text || /(?:\b[a-z]+ ){2}[a-z]+/.test(text.replace(/`[^`]*`|"[^"]*"/g, ""));
  expect([...new Set(said)].filter((text) => isEnglish(message(text)))).toEqual([]);
});
