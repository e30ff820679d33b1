import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startMockModel, type ToolCall } from "./mock-model.ts";

export const CLIENT_IDS = ["claude-code", "codex", "gemini-cli", "opencode", "qwen-code", "copilot-cli", "pi"] as const;
export type ClientId = (typeof CLIENT_IDS)[number];

export interface RunOptions {
  /** A throwaway home folder. The driver writes nothing there, but the client does. */
  home: string;
  cwd: string;
  prompt?: string;
  /** A slash command to invoke instead of the prompt. `name` is spelled as the client spells it, with no sigil. */
  command?: { name: string; args: string };
  /** Extra variables, which win over the driver's own. */
  env?: Record<string, string>;
  /** Extra arguments, which follow the driver's own. */
  args?: string[];
  /** Tools for the model to call, in order. */
  calls?: ToolCall[];
  /** Leaves the client's approvals on. With nobody to ask, it then refuses whatever no rule allows. */
  asks?: boolean;
  /** Leaves the deferral of MCP tools to the client. Otherwise it is off, so that `tools` names every one. */
  defers?: boolean;
  /** In place of the driver's model. With `defers`, Claude Code and Codex otherwise use their own default. */
  model?: string;
}

export interface RunResult {
  /** Null when a signal ended the client, as happens on a timeout. */
  exit: number | null;
  stdout: string;
  stderr: string;
  /** Every string in the first agent turn's request, joined by newlines. Empty if no turn reached the model. */
  text: string;
  /** Names of the tools offered on that turn. */
  tools: string[];
  /** That turn's request, as it was sent. */
  body: Record<string, any>;
  /** What the model was told of each of `calls`. */
  results: string[];
}

interface Context extends Pick<RunOptions, "defers" | "model"> {
  url: string;
  cwd: string;
  /** A folder for this run only, outside home and the project. */
  scratch: string;
  /** The prompt, or the command as `/name args`. */
  input: string;
  command: RunOptions["command"];
  /** The flag that approves every call, unless the run asks. */
  approving: (flag: string) => string[];
}

interface Launch {
  args: string[];
  env: Record<string, string>;
  /** A command that starts the client. */
  under?: string[];
  /** Takes over stdin, which is otherwise closed at once. */
  converse?: (child: ChildProcessWithoutNullStreams) => void;
}

const MODULES = fileURLToPath(new URL("node_modules", import.meta.url));
const PROGRAMS: Record<ClientId, string> = {
  "claude-code": "claude",
  codex: "codex",
  "gemini-cli": "gemini",
  opencode: "opencode",
  "qwen-code": "qwen",
  "copilot-cli": "copilot",
  pi: "pi",
};
export const programOf = (id: ClientId) => join(MODULES, ".bin", PROGRAMS[id]);

export const UNOPTIMIZED = {
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL("unoptimized.cjs", import.meta.url)))}`,
};

const API_KEY = "dummy-key";
const MODEL = "mock-model";
const RUN_TIMEOUT_MS = 90_000;
const MCP_WAIT_MS = 30_000;

const LAUNCHERS: Record<ClientId, (context: Context) => Launch> = {
  "claude-code": ({ url, input, defers, model }) => ({
    args: ["-p", input, ...(model ? ["--model", model] : [])],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: API_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ...(!defers && { ENABLE_TOOL_SEARCH: "false" }),
      MCP_CONNECTION_NONBLOCKING: "0",
      MCP_CONNECT_TIMEOUT_MS: String(MCP_WAIT_MS),
    },
  }),

  codex: ({ url, cwd, input, command, defers, model = defers ? undefined : MODEL }) => {
    const overrides = [
      // Codex defers MCP tools only for model ids that it knows.
      ...(model ? [`model="${model}"`] : []),
      `model_provider="mock"`,
      `model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_API_KEY",wire_api="responses"}`,
      // `--trust` would save the decision in config.toml.
      `projects={${JSON.stringify(repositoryRoot(cwd) ?? cwd)}={trust_level="trusted"}}`,
      `mcp_optional_startup_grace_ms=${MCP_WAIT_MS}`,
      "check_for_update_on_startup=false",
      "analytics.enabled=false",
      "features.plugins=false",
    ];
    // Codex has no custom slash commands in `exec`; a command is a skill, mentioned as `$name`.
    const prompt = command ? `$${input.slice(1)}` : input;
    return {
      args: ["exec", "--skip-git-repo-check", ...overrides.flatMap((override) => ["-c", override]), prompt],
      env: { MOCK_API_KEY: API_KEY },
    };
  },

  "gemini-cli": ({ url, input, approving, model = "gemini-2.5-pro" }) => ({
    // A named model skips the routing request. Without `--yolo` a headless run offers no MCP tools or skills.
    args: ["--model", model, ...approving("--yolo"), "--prompt", input],
    env: {
      // Vertex is the one way to set a base URL that needs no auth type in settings.json.
      GOOGLE_GENAI_USE_VERTEXAI: "true",
      GOOGLE_VERTEX_BASE_URL: url,
      GOOGLE_API_KEY: API_KEY,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      // Gemini CLI and Qwen Code otherwise load twice, the second time with a larger heap.
      GEMINI_CLI_NO_RELAUNCH: "true",
      ...UNOPTIMIZED,
    },
  }),

  opencode: ({ url, scratch, input, command, model = MODEL }) => {
    const options = { baseURL: `${url}/v1`, apiKey: API_KEY };
    const mock = { npm: "@ai-sdk/openai-compatible", options, models: { [model]: {} } };
    // OpenCode puts quotes around any argument that holds a space, and crashes on a number that follows `--`.
    const words = (command ? command.args : input).split(" ").filter(Boolean);
    // It spends nearly half of a run on its built-in list of providers, and the mock is none of them.
    const providers = join(scratch, "opencode-providers.json");
    writeFileSync(providers, "{}");
    const invocation = command ? ["--command", command.name] : [];
    return {
      // A given title saves the request that would generate one.
      args: ["run", "--model", `mock/${model}`, "--title", "test", ...invocation, ...words],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { mock } }),
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_MODELS_PATH: providers,
        // A single turn is over before Bun's last compiler tier has paid for itself.
        BUN_JSC_useFTLJIT: "0",
      },
    };
  },

  "qwen-code": ({ url, scratch, input, approving, defers, model = MODEL }) => {
    const settings = join(scratch, "qwen-settings.json");
    writeFileSync(settings, JSON.stringify(defers ? {} : { tools: { toolSearch: { enabled: false } } }));
    return {
      // Without `--yolo`, a project's MCP servers wait for approval.
      args: [input, "--auth-type", "openai", "--model", model, ...approving("--yolo")],
      env: {
        OPENAI_BASE_URL: `${url}/v1`,
        OPENAI_API_KEY: API_KEY,
        QWEN_CODE_SYSTEM_SETTINGS_PATH: settings,
        QWEN_CODE_LEGACY_MCP_BLOCKING: "1",
        QWEN_CODE_NO_RELAUNCH: "true",
        QWEN_USAGE_STATISTICS_ENABLED: "false",
        ...UNOPTIMIZED,
      },
    };
  },

  "copilot-cli": ({ url, cwd, scratch, input, command, model = "gpt-4.1" }) => ({
    // `-p` sends `/name` to the model as typed. Only the terminal UI and the ACP server expand it.
    args: ["--no-auto-update", ...(command ? ["--acp"] : ["-p", input])],
    converse: command && ((child) => promptOverAcp(child, cwd, input)),
    env: {
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: API_KEY,
      // Copilot defers MCP tools for newer models, but never for gpt-4.1.
      COPILOT_MODEL: model,
      COPILOT_OFFLINE: "true",
      COPILOT_ALLOW_ALL: "true",
      COPILOT_CACHE_HOME: copilotCache(scratch),
    },
  }),

  pi: ({ url, scratch, input, model = "claude-sonnet-4-5" }) => {
    // pi takes a base URL only from models.json in the home folder or from an extension.
    const extension = join(scratch, "mock-provider.js");
    writeFileSync(extension, `export default (api) => api.registerProvider("anthropic", { baseUrl: "${url}" });\n`);
    return {
      args: ["--extension", extension, "--provider", "anthropic", "--model", model, "-p", input],
      env: { ANTHROPIC_API_KEY: API_KEY, PI_OFFLINE: "1" },
    };
  },
};

function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

/** Copilot unpacks 235 MB into `pkg`, so runs share that. The rest holds MCP tool lists, which must not carry over. */
export function copilotCache(scratch: string): string {
  const unpacked = join(MODULES, ".cache", "copilot-pkg");
  const cache = join(scratch, "copilot-cache");
  mkdirSync(unpacked, { recursive: true });
  mkdirSync(cache);
  symlinkSync(unpacked, join(cache, "pkg"));
  return cache;
}

/** Sends one prompt over the Agent Client Protocol, then closes stdin so that the agent exits. */
function promptOverAcp(child: ChildProcessWithoutNullStreams, cwd: string, text: string): void {
  const steps: ((previous: { sessionId?: string }) => object)[] = [
    () => ({ method: "initialize", params: { protocolVersion: 1, clientCapabilities: {} } }),
    () => ({ method: "session/new", params: { cwd, mcpServers: [] } }),
    ({ sessionId }) => ({ method: "session/prompt", params: { sessionId, prompt: [{ type: "text", text }] } }),
  ];
  const advance = (previous: object | undefined) => {
    const step = steps.shift();
    if (step && previous)
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: steps.length, ...step(previous) })}\n`);
    else child.stdin.end();
  };
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (!line.startsWith("{")) return;
    const message = JSON.parse(line);
    if (message.method === undefined) advance(message.result);
  });
  advance({});
}

export function cleanEnvironment(
  home: string,
  { url, cwd, scratch }: Pick<Context, "url" | "cwd" | "scratch">,
): Record<string, string> {
  // The mock refuses what it is asked to proxy. Programs disagree on the case of these names.
  const proxy = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: "127.0.0.1,localhost,::1" };
  return {
    ...proxy,
    ...Object.fromEntries(Object.entries(proxy).map(([name, value]) => [name.toLowerCase(), value])),
    npm_config_offline: "true",
    PATH: [dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    HOME: home,
    PWD: cwd,
    TMPDIR: scratch,
    LANG: "C.UTF-8",
    TERM: "dumb",
    NO_COLOR: "1",
  };
}

function endProcessGroup(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

export async function execute(id: ClientId, launch: Launch, cwd: string, env: Record<string, string>) {
  const bin = programOf(id);
  if (!existsSync(bin)) throw new Error(`${id} is not installed. Run: npm ci --prefix test/clients`);
  // Detached, so that the client leads a process group which also holds the MCP servers it starts.
  const [command, ...args] = [...(launch.under ?? []), bin, ...launch.args];
  const child = spawn(command!, args, { cwd, env, detached: true });
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => (stdout += chunk));
  child.stderr.setEncoding("utf8").on("data", (chunk) => (stderr += chunk));
  child.stdin.on("error", (error) => (stderr += `\nstdin: ${error.message}\n`));
  const drained = new Promise((resolve) => child.on("close", resolve));
  if (launch.converse) launch.converse(child);
  else child.stdin.end();

  const deadline = setTimeout(() => {
    stderr += `\n${id} did not finish in ${RUN_TIMEOUT_MS} ms\n`;
    endProcessGroup(child.pid);
  }, RUN_TIMEOUT_MS);
  try {
    await once(child, "exit");
  } finally {
    clearTimeout(deadline);
    endProcessGroup(child.pid);
  }
  // A descendant that left the group can hold the pipes open for ever.
  await Promise.race([drained, sleep(1000, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  return { exit: child.exitCode, stdout, stderr };
}

/** Runs one headless turn of a real client against a mock model, and reports what the client sent. */
export async function runClient(id: ClientId, options: RunOptions): Promise<RunResult> {
  const { command, prompt = "Say hello." } = options;
  const input = command ? `/${command.name} ${command.args}`.trimEnd() : prompt;
  const home = realpathSync(options.home);
  const cwd = realpathSync(options.cwd);
  const model = await startMockModel(options.calls);
  const scratch = mkdtempSync(join(tmpdir(), "loadout-client-"));
  try {
    const approving = (flag: string) => (options.asks ? [] : [flag]);
    const context = {
      url: model.url,
      cwd,
      scratch,
      input,
      command,
      approving,
      defers: options.defers,
      model: options.model,
    };
    const launch = LAUNCHERS[id](context);
    launch.args.push(...(options.args ?? []));
    const outcome = await execute(id, launch, cwd, {
      ...cleanEnvironment(home, context),
      ...launch.env,
      ...options.env,
    });
    // Side requests, such as those for a title, offer no tools.
    const turn = model.requests.find((request) => request.tools.length > 0);
    const results = model.requests.reduce<string[]>(
      (most, one) => (one.results.length > most.length ? one.results : most),
      [],
    );
    return { ...outcome, text: turn?.text ?? "", tools: turn?.tools ?? [], body: turn?.body ?? {}, results };
  } finally {
    await model.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
