import { ModelCaller } from "../../models/calling/caller.ts";
import { originOf } from "../../models/calling/line.ts";
import { LiveLines } from "../../models/calling/live-lines.ts";
import { Translator } from "../../models/calling/translator.ts";
import { describe } from "../../models/calling/verdict.ts";
import type { Failure } from "../../models/failure.ts";
import type { ModelEvent, ModelRequest, Reply } from "../../models/message.ts";
import { collect } from "../../models/reply.ts";
import type { Target } from "../../models/roster.ts";
import { recordOf } from "../../models/usage-log.ts";
import { DEFAULT_MAX_TOKENS } from "../../models/wire/anthropic/write-request.ts";
import { RunError } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import type { Setting } from "../types.ts";
import { warnOfUnsent } from "./chat-request.ts";

/** The `tool` of the runtime's calls in `loadout usage`. */
const TOOL = "runtime";
const INJECTED: Failure = { kind: "transient", status: 503, message: "the failure was injected" };

export type Answer = { reply: Reply; failure?: undefined } | { failure: Failure };

/** For a caller that shows a reply as it comes. */
export interface Watcher {
  hear(event: ModelEvent): void;
  /** The reply so far has broken off. Another may follow. */
  discard(): void;
}

export const apiError = (api: string, { status, kind, message }: Failure) =>
  new RunError("APIError", `api/${api} failed: ${message}`, {
    hint: `\`loadout provider test ${api}\` checks the connection.`,
    data: { api, status, kind },
  });

/** The `maxTokens` to send where the window has `left` for the reply. Anthropic is sent one even if none is asked for. */
export function replyLimit(targets: Target[], asked: number | undefined, left: number): number | undefined {
  const unstated = targets.some(({ provider }) => provider.connection.type === "anthropic") ? DEFAULT_MAX_TOKENS : 0;
  return (asked ?? unstated) > left ? left : asked;
}

/** Sends requests as they are, and accounts for them. */
export class Asking {
  readonly #setting: Setting;
  readonly #lines: LiveLines;
  readonly #translator = new Translator(() => {});

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#lines = new LiveLines(setting.host, {});
  }

  async ask(request: ModelRequest, targets: Target[], run: Run, watcher?: Watcher): Promise<Answer> {
    const { shared, project } = this.#setting;
    const { span, signal, spent } = run;
    if (run.injection.strikes("api", targets[0]!.provider.name)) return { failure: INJECTED };
    const caller = new ModelCaller({
      lineTo: this.#lines.lineTo,
      translator: this.#translator,
      traffic: shared.traffic,
      log: (line) => span.log("info", line),
    });
    const [events, startedAt] = [[] as ModelEvent[], performance.now()];
    const hear = (event: ModelEvent) => (events.push(event), watcher?.hear(event));
    const discard = watcher && (() => ((events.length = 0), watcher.discard()));
    const tried = await caller.ask(request, targets, signal, hear, discard);
    const last = tried.at(-1)!;
    const id = events.find((event) => event.type === "start")?.id;
    if (!last.isUnsent) {
      const record = { ...recordOf(last, startedAt), id, tool: TOOL, project, token: run.grant?.name };
      shared.usage.add(record);
      run.meter?.(record);
      spent.calls += 1;
    }
    for (const kind of ["fresh", "cacheRead", "cacheWrite", "output"] as const) spent[kind] += last.usage?.[kind] ?? 0;
    Object.assign(span.fields, { model: originOf(last.target), usage: last.usage });
    signal.throwIfAborted();
    const failure = events.find((event) => event.type === "error")?.failure;
    if (failure) return { failure };
    if (tried.length > 1) warn(run, `${originOf(last.target)} stood in for ${describe(tried[0]!)}`);
    if (last.target.provider.connection.type !== "openai-compatible")
      warnOfUnsent(run, Object.keys(request.chatOnly ?? {}));
    const reply = collect(events);
    return { reply: { ...reply, model: reply.model || last.target.model } };
  }
}
