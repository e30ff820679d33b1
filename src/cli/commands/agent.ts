import { buffer } from "node:stream/consumers";
import { type AgentOutcome, Harness, runAgent } from "../../agent/harness.ts";
import type { AgentAsk, AgentOptions } from "../../agent/published.ts";
import { LoadoutError } from "../../system/errors.ts";
import { ENDING_SIGNALS } from "../../system/signals.ts";
import { decode, tidy } from "../../system/text.ts";
import { Keyboard } from "../keyboard.ts";
import { withOwnRuntime } from "../own-runtime.ts";
import { type RunFlags, runOptions } from "../run-flags.ts";
import { AgentView } from "../show-agent.ts";
import { runErrorJson } from "../show-outcome.ts";
import { hasTerminal } from "../terminal.ts";
import { showPromptCommand } from "./agent-prompt.ts";
import { runSkillCommand } from "./call-skill.ts";
import type { Context } from "./context.ts";

const OPTIONS = [
  "model",
  "allow",
  "deny",
  "resume",
  "maxTurns",
  "maxTokens",
  "maxCost",
  "window",
  "tasks",
  "idleTimeout",
] as const;

type Flags = RunFlags &
  Pick<AgentOptions, (typeof OPTIONS)[number]> & { showPrompt?: boolean; skill?: string; input?: string };

const optionsIn = (flags: Flags): AgentOptions => Object.fromEntries(OPTIONS.map((key) => [key, flags[key]]));

const askerFor = ({ flags }: Context, askUser: AgentAsk) =>
  flags.yes ? () => true : hasTerminal() ? askUser : undefined;

const outcomeJson = ({ error, ...outcome }: AgentOutcome) => ({
  ...outcome,
  ...(error && { errors: [runErrorJson(error)] }),
});

/** The first signal stops the run in good order. A second one has its usual effect. */
function onSignals(stop: (signal: string) => void): () => void {
  for (const signal of ENDING_SIGNALS) process.once(signal, stop);
  return () => ENDING_SIGNALS.forEach((signal) => process.off(signal, stop));
}

function showWhereItIs({ terminal }: Context, { run_id, trace_id, stop_reason }: AgentOutcome, command: string): void {
  const resume =
    run_id && (stop_reason !== "done" || command === "chat") && `loadout agent ${command} --resume ${run_id}`;
  terminal.message(
    [resume, `loadout logs --trace ${trace_id}`].flatMap((line) => (line ? terminal.color.dim(line) : [])),
  );
}

async function runTask(context: Context<Flags>, task: string | undefined): Promise<number> {
  const { host, terminal, flags } = context;
  const [view, stop] = [new AgentView(terminal), new AbortController()];
  const askUser: AgentAsk = async (question, signal) => {
    const keyboard = new Keyboard(() => stop.abort());
    return view.ask(question, (text) => keyboard.answer(text, signal)).finally(() => keyboard.close());
  };
  const ask = askerFor(context, askUser);
  const options = { ...optionsIn(flags), ...runOptions(flags, host.env), ask, onEvent: view.show, signal: stop.signal };
  const stopListening = onSignals(() => stop.abort());
  const outcome = await withOwnRuntime(context, (runtime) => runAgent(runtime, task, options)).finally(stopListening);
  terminal.json(outcomeJson(outcome));
  view.end(outcome);
  showWhereItIs(context, outcome, "run");
  return outcome.stop_reason === "done" ? 0 : 1;
}

export async function runAgentCommand(context: Context<Flags>): Promise<number> {
  const { flags, args } = context;
  if (flags.skill !== undefined) {
    if (args.length === 0 && !flags.showPrompt && OPTIONS.every((key) => flags[key] === undefined))
      return runSkillCommand(context);
    throw new LoadoutError("usage", "--skill takes no task, and none of the agent's flags", {
      hint: "Give the skill its input with --input.",
    });
  }
  if (flags.input !== undefined)
    throw new LoadoutError("usage", "--input is for a skill", { hint: "Name one with --skill." });
  if (flags.showPrompt) return showPromptCommand(context, optionsIn(flags));
  const typed = args.join(" ");
  const task = typed === "-" ? tidy(decode(await buffer(process.stdin))) : typed;
  if (args.length > 0 && task.trim() === "") throw new LoadoutError("usage", "the task is empty");
  if (args.length > 0 || flags.resume !== undefined) return runTask(context, args.length > 0 ? task : undefined);
  if (hasTerminal() && !flags.json) return chatCommand(context);
  throw new LoadoutError("usage", "there is no task", {
    hint: 'Write `loadout agent run "TASK" --model PROVIDER/MODEL`, or name a callable skill with --skill.',
  });
}

export async function chatCommand(context: Context<Flags>): Promise<number> {
  const { host, terminal, flags } = context;
  if (flags.showPrompt) return showPromptCommand(context, optionsIn(flags));
  const view = new AgentView(terminal);
  const given = runOptions(flags, host.env);
  const outcomes: AgentOutcome[] = [];
  let turn: AbortController | undefined;
  let keyboard: Keyboard | undefined;
  let isLeaving = false;
  const leave = () => ((isLeaving = true), turn?.abort(), keyboard?.close());
  const askUser: AgentAsk = (question, signal) => view.ask(question, (text) => keyboard!.answer(text, signal));
  const ask = askerFor(context, askUser);

  await withOwnRuntime(context, async (runtime) => {
    const harness = new Harness(runtime, { ...optionsIn(flags), ask, onEvent: view.show });
    keyboard = new Keyboard((wasTyping) => (turn ? turn.abort() : wasTyping || leave()));
    const stopListening = onSignals(leave);
    if (hasTerminal())
      terminal.message([terminal.color.dim(`${harness.model}. Ctrl-C interrupts the agent, and Ctrl-D leaves.`)]);
    try {
      for (let prompt; (prompt = await keyboard.prompt()) !== undefined;) {
        if (isLeaving || /^\/(?:exit|quit)$/.test(prompt.trim())) break;
        if (prompt.trim() === "") continue;
        turn = new AbortController();
        outcomes.push(await harness.send(prompt, { ...given, signal: turn.signal }));
        turn = undefined;
        view.end(outcomes.at(-1)!);
      }
    } finally {
      stopListening();
      keyboard.close();
      await harness.close();
    }
  });
  terminal.json(outcomes.map(outcomeJson));
  const last = outcomes.at(-1);
  if (hasTerminal()) terminal.message([""]);
  if (last) showWhereItIs(context, last, "chat");
  return hasTerminal() || outcomes.every(({ stop_reason }) => stop_reason === "done") ? 0 : 1;
}
