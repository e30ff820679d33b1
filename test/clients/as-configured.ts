import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "../support/machine.ts";
import { cleanEnvironment, type ClientId, copilotCache, execute, UNOPTIMIZED } from "./driver.ts";
import type { MockModel } from "./mock-model.ts";

const PROMPT = "Hello";
const CODEX_OFFLINE = ["check_for_update_on_startup", "analytics.enabled", "features.plugins"].flatMap((key) => [
  "-c",
  `${key}=false`,
]);

/** One headless turn, with nothing that names a provider, a key or a model. */
const LAUNCHES: Record<ClientId, (scratch: string) => { args: string[]; env: Record<string, string> }> = {
  "claude-code": () => ({ args: ["-p", PROMPT], env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" } }),
  codex: () => ({
    args: ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", ...CODEX_OFFLINE, PROMPT],
    env: {},
  }),
  "gemini-cli": () => ({
    args: ["--prompt", PROMPT],
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_NO_RELAUNCH: "true", ...UNOPTIMIZED },
  }),
  opencode: () => ({
    args: ["run", "--title", "test", PROMPT],
    env: { OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1", BUN_JSC_useFTLJIT: "0" },
  }),
  "qwen-code": () => ({
    args: [PROMPT],
    env: { QWEN_CODE_NO_RELAUNCH: "true", QWEN_USAGE_STATISTICS_ENABLED: "false", ...UNOPTIMIZED },
  }),
  "copilot-cli": (scratch) => ({
    args: ["--no-auto-update", "-p", PROMPT],
    env: { COPILOT_OFFLINE: "true", COPILOT_ALLOW_ALL: "true", COPILOT_CACHE_HOME: copilotCache(scratch) },
  }),
  pi: () => ({ args: ["-p", PROMPT], env: { PI_OFFLINE: "1" } }),
};

interface Options {
  env?: Record<string, string>;
  under?: string[];
}

/** Runs a real client with the provider that its own files give it. `model` refuses what is sent beyond loopback. */
export function runAsConfigured(id: ClientId, m: Machine, model: MockModel, options: Options = {}) {
  const scratch = mkdtempSync(join(m.root, "scratch-"));
  const { args, env } = LAUNCHES[id](scratch);
  const clean = cleanEnvironment(m.home, { url: model.url, cwd: m.project, scratch });
  const launch = { args, env, under: options.under };
  return execute(id, launch, m.project, { ...clean, ...m.env, ...env, ...options.env });
}
