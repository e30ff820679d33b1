import { spawn } from "node:child_process";
import { expect, onTestFinished } from "vitest";
import { runAgent } from "../../src/agent/harness.ts";
import { type Heard, Upstream } from "../proxy/upstream.ts";
import { runtimeOn } from "../runtime/support.ts";
import { CLI, type Files, machine } from "../support/machine.ts";
import { type Call, call, replies } from "./replies.ts";

export { type Call, call, replies };

export const MODEL = "mock/gpt-4o";

/** A reply's text, its calls, or a step of the provider's own. A function may give any of these. */
export type Line = string | Call | Call[] | ((heard: Heard) => any);

export const bash = (command: string, more?: object) => call("bash", { command, ...more });
export const read = (path: string, more?: object) => call("read_file", { path, ...more });
export const write = (path: string, content = "x") => call("write_file", { path, content });

export const systemOf = (body: any): string => body.messages[0].content;
export const toolsOf = (body: any): string[] => (body.tools ?? []).map((tool: any) => tool.function.name);
export const textOf = (body: any): string => body.messages.map(({ content }: any) => content ?? "").join("\n");
export const lastOf = (body: any): string => body.messages.at(-1).content;

/** The results of the last reply's calls. */
export function resultsOf({ messages }: any): string[] {
  const after = messages.slice(messages.findLastIndex(({ role }: any) => role === "assistant"));
  return after.filter(({ role }: any) => role === "tool").map(({ content }: any) => content);
}

/** `lead`, `subagent`, `summary` or a teammate's name. */
function senderOf(body: any): string {
  const system = body.system?.[0].text ?? systemOf(body);
  if (system.startsWith("Summarize")) return "summary";
  return system.includes("You are a subagent") ? "subagent" : (/You are (\S+), a teammate/.exec(system)?.[1] ?? "lead");
}

/** What a provider asks of a conversation, and that our own mending of one was not needed. */
export function expectSound(body: any): void {
  let open: string[] = [];
  for (const { role, tool_calls = [], tool_call_id } of body.messages) {
    if (role === "tool") expect(tool_call_id).toBe(open.shift());
    else {
      expect(open).toEqual([]);
      open = tool_calls.map(({ id }: any) => id);
    }
  }
  expect(open).toEqual([]);
  expect(textOf(body)).not.toMatch(/The result of an earlier call|and has no result/);
}

export type Script = Line[] | Record<string, Line[] | ((heard: Heard) => any)>;

/** A machine whose hub has a scripted model on loopback. Past the end of its script, an agent says "done". */
export async function scene(script: Script, files: Files = {}, connection = "type: openai-compatible") {
  const model = await new Upstream().listen();
  onTestFinished(() => model.close());
  const lines = Array.isArray(script) ? { lead: script } : script;
  model.otherwise = async (heard) => {
    const own = lines[senderOf(heard.body)] ?? lines.others;
    let line: any = (typeof own === "function" ? own : own?.shift()) ?? "done";
    while (typeof line === "function") line = await line(heard);
    if (typeof line === "string" || Array.isArray(line) || typeof line?.name === "string") replies(line)(heard);
  };
  const m = machine({ "~/.loadout/api/mock.yaml": `mock: { base_url: "${model.url}/v1", ${connection} }`, ...files });
  let runtime: ReturnType<typeof runtimeOn> | undefined;

  /** The built CLI. It does not block, since the model is in this process. */
  function start(args: string[], input = "") {
    const child = spawn(process.execPath, [CLI, ...args], { cwd: m.project, env: m.env });
    const output = { stdout: "", stderr: "" };
    child.stdout.on("data", (text) => (output.stdout += text));
    child.stderr.on("data", (text) => (output.stderr += text));
    child.stdin.end(input);
    onTestFinished(() => void child.kill("SIGKILL"));
    const done = new Promise<typeof output & { code: number | null }>((end) =>
      child.on("close", (code) => end({ code, ...output })),
    );
    return { child, done };
  }

  async function cli(args: string[], code = 0, input = "") {
    const result = await start([...args, "--json"], input).done;
    expect(result.code, result.stderr).toBe(code);
    return JSON.parse(result.stdout);
  }

  const requests = (sender = "lead") => model.heard.map(({ body }) => body).filter((body) => senderOf(body) === sender);
  return {
    m,
    model,
    start,
    cli,
    requests,
    /** Of each call, in order, as the model was first told it. */
    results: (sender = "lead") => requests(sender).flatMap(resultsOf),
    agent: (flags: string[] = [], code = 0) => cli(["agent", "run", "THE TASK", "--model", MODEL, ...flags], code),
    /** The same in the test's own process. */
    run: (options: object = {}, task: string | null = "THE TASK") =>
      runAgent((runtime ??= runtimeOn(m)), task ?? undefined, { model: MODEL, ...options }),
  };
}

/** A promise, and the way to keep it. */
export function signal() {
  let give!: () => void;
  const given = new Promise<void>((done) => (give = done));
  return { give, given };
}

export const words = (count: number, seed = "w") =>
  Array.from({ length: count }, (_, at) => `${seed}${at % 97}`).join(" ");
