import { spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startMockModel } from "../clients/mock-model.ts";
import { type Files, Machine, STATE } from "../support/machine.ts";
import { freePort } from "../support/ports.ts";

export const KEYS = { A_KEY: "canary-of-a-5521", B_KEY: "canary-of-b-8830" };
export const RECORD = `${STATE}/daemon/daemon.json`;

export const provider = (type: string, base_url: string, api_key = "${A_KEY}") => ({ type, base_url, api_key });

export const userHub = (settings: object, providers: object): Files => ({
  "~/.loadout/loadout.yaml": stringify(settings),
  "~/.loadout/api/all.yaml": stringify(providers),
});

/** A machine for the current test, whose daemon has a port of its own and ends with it. */
export async function switchable(files: Files): Promise<Machine> {
  const m = new Machine(files);
  Object.assign(m.env, KEYS);
  const record = { version: 1, pid: 0, socket: m.path("~/no-socket"), port: await freePort() };
  m.write({ [RECORD]: JSON.stringify(record) });
  onTestFinished(() => {
    if (m.config(RECORD).pid) m.run("stop");
    m.dispose();
  });
  return m;
}

/** The home folder without Loadout's own state. */
export const look = (m: Machine) => m.snapshot("~", { skip: ["~/.local"] });

/** Two providers that nothing listens for. Claude Code goes direct to both, and Codex to neither. */
const UNCALLED = {
  a: provider("anthropic", "https://a.invalid"),
  b: provider("anthropic", "https://b.invalid", "${B_KEY}"),
};

export const CLAUDE = "~/.claude/settings.json";
export const OWN_KEY = "canary-own-key-3302";
/** Claude Code's settings with a provider of the user's own, as laid out by hand. */
export const OWN_CLAUDE = `{
\t"env": {
\t\t"ANTHROPIC_MODEL": "old-model",
\t\t"ANTHROPIC_AUTH_TOKEN": "${OWN_KEY}",
\t\t"ANTHROPIC_BASE_URL":"https://own.invalid",
\t\t"KEPT": "1"
\t},
\t"theme": "dark"
}`;

export const withClaude = (settings: object = {}, files: Files = {}) =>
  switchable({ ...userHub({ targets: ["claude-code"], ...settings }, UNCALLED), [CLAUDE]: OWN_CLAUDE, ...files });

/** Runs a line from a tool's config as the tool would. */
export const runLine = (m: Machine, line: string) =>
  spawnSync("sh", ["-c", line], { cwd: m.project, env: m.env, encoding: "utf8" });

/** Asks the provider that Claude Code's settings name, with the key that they lead to. */
export async function askAsClaude(m: Machine, model = m.config(CLAUDE).model): Promise<number> {
  const { apiKeyHelper, env } = m.config(CLAUDE);
  const response = await fetch(`${env.ANTHROPIC_BASE_URL}/v1/messages`, {
    method: "POST",
    headers: { "x-api-key": runLine(m, apiKeyHelper).stdout.trim(), "content-type": "application/json" },
    body: JSON.stringify({ model, max_tokens: 9, messages: [{ role: "user", content: "Hi" }] }),
  });
  await response.text();
  return response.status;
}

export async function mockModel(...options: Parameters<typeof startMockModel>) {
  const model = await startMockModel(...options);
  onTestFinished(() => model.close());
  return model;
}
