import { expect } from "vitest";
import { resolveReferences } from "../../../src/hub/resolve.ts";
import { claudeSessions, lines } from "../../cost/history.ts";
import { json as answers } from "../../proxy/upstream.ts";
import { hostOf } from "../../support/host.ts";
import { json } from "../../support/items.ts";
import { HUB, program, REPLY, type Walk } from "../reader.ts";
import { TOOLS } from "./fixtures.ts";

const providers: Walk = async (reader) => {
  const { m } = reader;
  m.write({ ...TOOLS, "key.txt": "the-sealed-key\n" });
  const provider = await reader.provider();
  provider.steps = [answers(200, { data: [{ id: "deepseek-chat" }] })];
  reader.substitute({ "https://llm.example.com": provider.url });
  await reader.type("loadout provider add deepseek", "Added api/deepseek", { input: "key-of-the-reader\n" });
  m.edit(`${HUB}/api/deepseek.yaml`, "https://api.deepseek.com", provider.url);
  await reader.type("loadout provider add work", "Added api/work");
  expect(m.config(`${HUB}/api/work.yaml`).work.api_key).toBe("${WORK_KEY}");
  await reader.type("loadout provider test", "deepseek-chat");
  expect(provider.last.headers.authorization).toBe("Bearer key-of-the-reader");
  await reader.type("loadout provider use", /Codex +proxy +deepseek\/deepseek-chat/);

  await reader.type("(umask", /^$/);
  await reader.type("openssl enc", /^$/);
  expect(resolveReferences(hostOf(m), m.project, "${file://key.enc}")).toBe("the-sealed-key");
};

const switchingModels: Walk = async (reader) => {
  const { m } = reader;
  const request = '{"model": "opus", "max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]}';
  const key = "${ANTHROPIC_AUTH_TOKEN:-$ANTHROPIC_API_KEY}";
  m.write({
    ...TOOLS,
    "~/bin/claude": program(`curl -s "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: ${key}" -d '${request}'`),
  });
  const provider = await reader.provider("deepseek", "ollama");
  reader.inHub({ "loadout.yaml": "models: { fast: [ollama/qwen3, deepseek/deepseek-chat] }\n" });
  const configs = () => Object.keys(TOOLS).map(m.read);
  await reader.type("loadout provider use deepseek", /Claude Code +proxy +deepseek\/deepseek-chat/);
  await reader.type("loadout provider use fast", /Codex +proxy +fast/);
  const switched = configs();
  await reader.type("loadout exec", REPLY);
  expect([provider.last.body.model, configs()]).toEqual(["qwen3", switched]);
  await reader.type("loadout provider reset", "own provider");
  expect(configs()).toEqual(Object.values(TOOLS));
};

const proxy: Walk = async (reader) => {
  await reader.provider("deepseek");
  await reader.startDaemon();
  await reader.type("curl", REPLY);
};

const usage: Walk = async (reader) => {
  const message = { id: "old", model: "claude-sonnet-4-5", usage: { input_tokens: 1_000_000 } };
  reader.m.write({
    ...claudeSessions(reader.m, { count: 1 }),
    "~/.claude/projects/app/old.jsonl": lines({ type: "assistant", timestamp: "2026-03-10T12:00Z", message }),
  });
  await reader.type("loadout usage", /DAY +PROVIDER +MODEL[^]*50,000/);
  await reader.type("loadout usage --by", /PROJECT +TOOL[^]*work\/app/);
  const { total } = JSON.parse(await reader.type("loadout usage --since", "claude-sonnet-4-5"));
  expect(total).toMatchObject({ requests: 1, tokens: { fresh: 1_000_000 } });
};

const context: Walk = async (reader) => {
  const { m } = reader;
  m.write({
    "chat.json": json([{ role: "user", content: "Hello" }]),
    "tools.json": json([{ name: "search", inputSchema: { type: "object" } }]),
  });
  m.git("init -q");
  m.git("add -N chat.json");
  await reader.provider("openai");
  reader.inHub({ "loadout.yaml": "models: { fast: [openai/gpt-4o] }\n" });
  await reader.type('loadout tokens "one two"', /^2 tokens/);
  await reader.type("loadout tokens @chat.json", /^\d{2,} tokens.*deepseek_v3/);
  await reader.type("git diff", /^\d{2,} tokens.*o200k_base/);
};

export const models = {
  "docs/providers.md": providers,
  "docs/switching-models.md": switchingModels,
  "docs/proxy.md": proxy,
  "docs/usage.md": usage,
  "docs/context.md": context,
};
