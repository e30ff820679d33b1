import { rounded } from "../cost/spend/pricing.ts";
import { maskText } from "../hub/tokens.ts";
import { type Account, traced } from "../runtime/outcome.ts";
import type { RunOptions, Runtime } from "../runtime/runtime.ts";
import { LoadoutError } from "../system/errors.ts";
import { type ErrorJson, RunError } from "../system/run-errors.ts";
import type { Run } from "../system/run.ts";
import { onAbort } from "../system/waiting.ts";
import { tell } from "./compaction/room.ts";
import { lastAnswer } from "./cut-off.ts";
import { type Ending, reasonFor, type StopReason } from "./ending.ts";
import { sessionHooks } from "./hooks/from-hub.ts";
import { modelFor, noModel, openLead } from "./lead.ts";
import { work } from "./loop.ts";
import { checkedOptions, checkPrompt, requireTask } from "./options.ts";
import type { AgentOptions } from "./published.ts";
import { pruneRuns } from "./store/pruning.ts";
import { RunFolder } from "./store/run-folder.ts";
import { findRun } from "./store/runs.ts";
import { type Agent, LEAD } from "./types.ts";

const LONGEST_TITLE = 200;
const RESUMED = "The run stopped after your last reply, and is now resumed. Go on, or give your answer again.";

export interface AgentOutcome extends Account {
  /** The last that the lead said. Null if it said nothing before it stopped. */
  result: string | null;
  stop_reason: StopReason;
  /** Null if it never began. */
  run_id: string | null;
  /** `turns` counts the lead's replies, and this all requests. */
  model_calls: number;
  /** US dollars. Null where a price is not known. */
  cost: number | null;
  /** Whether `usage` and `cost` have our own count in them, of what no provider reported. */
  estimated: boolean;
  /** For every stop reason but `done` and `aborted`. */
  error?: ErrorJson;
}

/** One saved run: a task, or a chat of several prompts. */
export class Harness {
  readonly #runtime: Runtime;
  readonly #options: AgentOptions & Pick<RunOptions, "grant">;
  readonly #folder: RunFolder;
  readonly #wasDone: boolean;
  #lead: Agent | undefined;

  /** Throws for wrong usage. */
  constructor(runtime: Runtime, given: AgentOptions & Pick<RunOptions, "grant">) {
    const options = checkedOptions(given);
    runtime.requireNamedHub();
    const { resume, grant } = options;
    const earlier = resume === undefined ? undefined : findRun(runtime.host, runtime.project, resume, grant);
    if (earlier && earlier.project !== runtime.project)
      throw new RunError("InvalidInputError", `the run ${earlier.id} belongs to another project`, {
        hint: `Resume it in ${earlier.project}.`,
      });
    const model = modelFor(runtime, options.model ?? earlier?.model);
    if (model === undefined) throw noModel();
    this.#runtime = runtime;
    const window = options.window ?? (model === earlier?.model ? earlier.window : undefined);
    this.#options = { ...options, model, window, tasks: options.tasks ?? earlier?.list };
    this.#wasDone = earlier?.status === "done";
    this.#folder = new RunFolder(runtime.host, earlier?.id);
  }

  get model(): string {
    return this.#options.model!;
  }

  async #open(run: Run): Promise<Agent> {
    const isResumed = this.#options.resume !== undefined;
    try {
      // Before its journals are read, since they may still be growing.
      if (isResumed) this.#folder.hold();
      const lead = await openLead(this.#runtime, this.#options, this.#folder, run);
      if (!isResumed) this.#folder.hold();
      pruneRuns(this.#runtime.host);
      const unsaid = [
        await sessionHooks(lead.session, "SessionStart", { source: isResumed ? "resume" : "startup" }, run),
      ];
      lead.hooks.unshift({ beforeTurn: () => ({ context: unsaid.pop() }) });
      lead.hooks.push({ promptSubmit: ({ prompt }) => this.#entitle(lead, prompt) });
      lead.session.team.recover();
      return lead;
    } catch (error) {
      this.#folder.release();
      throw error;
    }
  }

  /** After the user's hooks, so that a prompt which they refuse is kept nowhere. */
  #entitle({ history }: Agent, prompt: string): void {
    const task = maskText(prompt.slice(0, 2 * LONGEST_TITLE)).slice(0, LONGEST_TITLE);
    if (history.steps.length === 0) this.#folder.journal.add([{ task }]);
  }

  async #work(prompt: string | undefined, run: Run): Promise<Ending> {
    checkPrompt(prompt);
    this.#lead?.session.follow(run);
    const lead = (this.#lead ??= await this.#open(run));
    const { session, history, model } = lead;
    const { id, journal } = this.#folder;
    if (prompt === undefined && history.steps.length === 0)
      throw new LoadoutError("usage", "this run has no task to go on with");
    const { tasks: list, window } = this.#options;
    const start = { time: Date.now(), project: this.#runtime.project, model: model.name, window, list };
    journal.add([{ start: { ...start, token: run.grant?.name } }]);
    run.span.fields.run_id = id;
    session.emit({ agent: LEAD, type: "start", run_id: id });
    const hasNothingLeft = prompt === undefined && this.#wasDone;
    // Its last reply was refused, or has not passed the stop hooks.
    if (prompt === undefined && !hasNothingLeft && history.isAnswered) await tell(lead, RESUMED);
    const ending: Ending = hasNothingLeft
      ? { reason: "done", text: lastAnswer(history.steps), turns: 0 }
      : await work(lead, prompt, run);
    await session.team.dismiss();
    journal.add([
      { end: { time: Date.now(), stop_reason: ending.reason, turns: ending.turns, trace_id: run.span.traceId } },
    ]);
    return ending;
  }

  /** Works on a prompt or, without one, goes on where the run stopped. Each call is a trace. One at a time. */
  async send(prompt: string | undefined, options: RunOptions = {}): Promise<AgentOutcome> {
    let ending!: Ending;
    const { dollars: dollarsBefore = 0, estimates = 0 } = this.#lead?.session.budget ?? {};
    const {
      error,
      value: _,
      ...account
    } = await traced(this.#runtime, "agent run", options, async (run) => {
      ending = await this.#work(prompt, run).catch((thrown: unknown) => ({
        ...reasonFor(thrown, run),
        text: "",
        turns: 0,
      }));
      Object.assign(run.span.fields, { stop_reason: ending.reason, turns: ending.turns });
      if (ending.reason !== "done") throw ending.error;
    });
    const session = this.#lead?.session;
    if (session) session.emit();
    else for (const text of account.warnings) this.#options.onEvent?.({ agent: LEAD, type: "warning", text });
    const dollars = session ? session.budget.dollars : 0;
    return {
      result: ending.text || (error ? null : ""),
      stop_reason: ending.reason,
      ...account,
      turns: ending.turns,
      model_calls: account.turns,
      cost: dollars === null ? null : rounded(dollars - (dollarsBefore ?? 0)),
      estimated: (session?.budget.estimates ?? 0) > estimates,
      run_id: session ? this.#folder.id : null,
      ...(error && ending.reason !== "aborted" && { error }),
    };
  }

  /** Ends the background jobs, and lets others resume the run. Gives its warnings. */
  async close(): Promise<string[]> {
    const session = this.#lead?.session;
    this.#lead = undefined;
    if (!session) return [];
    const hasWork = session.jobs.isBusy || session.outfit.hooks.some(({ item }) => item.fields.event === "SessionEnd");
    try {
      if (!hasWork) return [];
      const { warnings } = await traced(this.#runtime, "agent end", { grant: this.#options.grant }, async (run) => {
        session.follow(run);
        await session.jobs.endAll(run);
        await sessionHooks(session, "SessionEnd", { reason: "other" }, run);
      });
      session.emit();
      return warnings;
    } finally {
      this.#folder.release();
    }
  }
}

/** One prompt, from opening to closing. */
export async function runAgent(
  runtime: Runtime,
  task: string | undefined,
  options: AgentOptions & RunOptions,
): Promise<AgentOutcome> {
  requireTask(task, options);
  const harness = new Harness(runtime, options);
  const stopping = new AbortController();
  const stopListening = options.signal && onAbort(options.signal, () => stopping.abort());
  const done = harness.send(task ?? undefined, { ...options, signal: stopping.signal }).then(async (outcome) => {
    const more = await harness.close();
    return { ...outcome, warnings: [...outcome.warnings, ...more] };
  });
  const stop = () => (stopping.abort(), done);
  runtime.shared.lasting.add(stop);
  try {
    return await done;
  } finally {
    stopListening?.();
    runtime.shared.lasting.delete(stop);
    await harness.close();
  }
}

/** As the daemon's routes give it. A limit that the caller has set is no failure. */
export function agentReply({ error, ...outcome }: AgentOutcome) {
  const isFailure = outcome.stop_reason === "error" || outcome.stop_reason === "model_unavailable";
  return { ...outcome, ...(isFailure ? { error } : { stop_message: error?.message }) };
}
