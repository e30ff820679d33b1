import { fitRequest } from "../../context/compaction/request.ts";
import { promptIn } from "../../context/compaction/pieces.ts";
import type { Fitting, FitWish, Rendered, Summarizer } from "../../context/types.ts";
import { windowOf } from "../../models/calling/windows.ts";
import type { Count } from "../../models/counting/counter.ts";
import { type Countable, countTokens } from "../../models/counting/given.ts";
import type { Failure } from "../../models/failure.ts";
import { knownWindow } from "../../models/known-window.ts";
import type { ModelRequest, Reply } from "../../models/message.ts";
import { modelsOf, targetOf } from "../../models/roster.ts";
import { CODECS } from "../../models/wire/codecs.ts";
import { textOf } from "../../models/wire/media.ts";
import { LoadoutError } from "../../system/errors.ts";
import { RunError } from "../../system/run-errors.ts";
import { type Run, step, warn } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";
import type { ChatOptions } from "../types.ts";
import { apiError, Asking, replyLimit } from "./asking.ts";
import { requestIn } from "./chat-request.ts";
import { callable, modelsAt } from "./naming.ts";
import { modelSummarizer, onceTrusted, serverSummarizer } from "./summarizers.ts";

const CAPABILITIES = ["summarize", "summarization"];
/** There is one retry, and our count has just proved too low. These are shares of a stated window, and of what was sent. */
const RETRY_SHARES = { stated: 0.65, sent: 0.5 };

const overflowError = (message: string, tokens: number) =>
  new RunError("TokenLimitExceededError", `the provider finds the request too long: ${message}`, {
    hint: "State the model's window with `context_window`, or send less.",
    data: { tokens },
  });

/** Model calls for skills and prompts: counted, compacted and traced. */
export class Models {
  readonly asking: Asking;
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.asking = new Asking(runtime);
  }

  #modelsOf = (typed: string | undefined) => (typed ? modelsOf(this.#runtime.apis.roster(), typed) : []);

  #limit = (run: Run) =>
    Math.min(this.#runtime.policy().context_window_limit ?? Infinity, run.injection.window ?? Infinity);

  /** The smallest of what the policy, an injection and the bundled data say. Infinity if none says anything. */
  async windowOf(models: string[], run: Run): Promise<number> {
    return Math.min(this.#limit(run), await knownWindow(models));
  }

  fitting(wish: FitWish, run: Run): Promise<Fitting> {
    return this.#fitting(this.#modelsOf(wish.model), wish, run);
  }

  async #fitting(models: string[], wish: FitWish, run: Run): Promise<Fitting> {
    const { compaction_threshold: threshold, auto_compaction: isOn } = this.#runtime.policy();
    const window = Math.min(wish.window ?? Infinity, await this.windowOf(models, run));
    const own = models.length > 0 ? callable(this.#runtime.apis.roster(), models, wish.providers) : [];
    // A skill has been trusted with the providers that it declares.
    const summarizer = await this.#summarizer(own, window, run, wish.providers ? undefined : wish.model);
    return { model: models[0], window, threshold, reserve: wish.maxTokens, isOn, summarizer };
  }

  async #summarizer(own: string[], ownWindow: number, run: Run, ownName?: string): Promise<Summarizer | undefined> {
    const { servers } = this.#runtime;
    const stated = this.#runtime.policy().summarizer;
    const server = stated
      ? /^mcp:\/\/(.+)/i.exec(stated)?.[1]
      : CAPABILITIES.find((name) => servers.members(name).some(({ served }) => served.isTrusted));
    if (server) return onceTrusted(this.#runtime, stated, serverSummarizer(servers, server, this.#limit(run)));
    const models = stated ? this.#modelsOf(stated) : own;
    if (models.length === 0) return undefined;
    const isOwn = models.every((model) => own.includes(model));
    const window = isOwn ? ownWindow : await this.windowOf(models, run);
    // A chunk that is too long after all fails the summary, rather than being summarized in part.
    const fitting = { model: models[0], window, threshold: 1, isOn: false };
    const summarizer = modelSummarizer(window, (request, inner) =>
      this.#call("summarize", models, request, inner, async () => ({ ...fitting, reserve: request.maxTokens })),
    );
    return onceTrusted(this.#runtime, stated ?? ownName, summarizer);
  }

  /** `api` is a provider. Takes a Chat Completions request, and gives a `chat.completion` whatever the provider's type. */
  async chat(api: string, body: Fields, run: Run, options: ChatOptions = {}): Promise<Fields> {
    const { providers, rendered = [] } = options;
    const given = requestIn(body, run);
    const prompt = given.messages.map(({ parts }) => promptIn(textOf(parts), rendered)).find(Boolean)?.prompt;
    const model = given.model || prompt?.model || options.model;
    if (!model)
      throw new RunError("InvalidInputError", "the request names no model", {
        hint: "Pass `model`, or set it in the declaration of the skill or the prompt.",
      });
    const models = modelsAt(this.#runtime.apis.roster(), api, model, providers);
    const temperature = given.temperature ?? prompt?.temperature ?? options.temperature;
    const request = { ...given, model, temperature, maxTokens: given.maxTokens ?? prompt?.maxTokens };
    const fittingFor = async (most: number, inner: Run) => {
      if (most === Infinity && inner.injection.strikes("token_limit", `api/${api}`))
        throw new RunError("TokenLimitExceededError", `the request to api/${api} does not fit its window (injected)`);
      const window = Math.min(most, options.window ?? Infinity);
      return this.#fitting(models, { window, maxTokens: request.maxTokens, providers }, inner);
    };
    const reply = await this.#call("chat", models, request, run, fittingFor, rendered);
    return CODECS["openai-compatible"].writeReply(request, reply) as Fields;
  }

  /** `fittingFor` is given the window that the provider's overflow has shown, and at first Infinity. */
  #call(
    name: string,
    models: string[],
    request: ModelRequest,
    outer: Run,
    fittingFor: (most: number, run: Run) => Promise<Fitting>,
    rendered?: Rendered[],
  ): Promise<Reply> {
    const roster = this.#runtime.apis.roster();
    const targets = models.map((model) => targetOf(roster, model));
    const api = targets[0]!.provider.name;
    return step(outer, `api/${api}`, name, async (run) => {
      const attempt = async (fitting: Fitting, window: number) => {
        const { messages, tokens, estimated, compactions } = await fitRequest(request, fitting, run, rendered);
        Object.assign(run.span.fields, { tokens, estimated, compactions });
        const left = Math.max(1, window - tokens);
        const maxTokens = replyLimit(targets, request.maxTokens, left);
        if ((request.maxTokens ?? 0) > left) warn(run, `max_tokens was lowered to ${left}, to fit the window`);
        return { tokens, ...(await this.asking.ask({ ...request, messages, maxTokens }, targets, run)) };
      };
      const errorOf = (failure: Failure, tokens: number) =>
        failure.kind === "overflow" ? overflowError(failure.message, tokens) : apiError(api, failure);

      const fitting = await fittingFor(Infinity, run);
      const first = await attempt(fitting, fitting.window);
      if (!first.failure) return first.reply;
      if (first.failure.kind !== "overflow" || !fitting.isOn) throw errorOf(first.failure, first.tokens);
      warn(run, `api/${api} found a request of ${first.tokens} tokens too long, so it was compacted and sent again`);
      const stated = Math.min(fitting.window, (await windowOf(targets[0]!, first.failure.message)) ?? Infinity);
      const window = Math.min(stated, first.tokens);
      const threshold = Math.min(fitting.threshold, stated < first.tokens ? RETRY_SHARES.stated : RETRY_SHARES.sent);
      const tighter = { ...(await fittingFor(window, run)), window, threshold, reserve: undefined };
      const second = await attempt(tighter, stated);
      if (second.failure) throw errorOf(second.failure, second.tokens);
      return second.reply;
    });
  }

  /** Text, or messages and tools in the Chat shape. `model` may be an alias. */
  async count(what: Countable): Promise<Count> {
    const model = typeof what.model === "string" ? this.#modelsOf(what.model)[0] : what.model;
    return countTokens({ ...what, model }).catch((error: unknown) => {
      throw error instanceof LoadoutError ? new RunError("InvalidInputError", error.message, error.details) : error;
    });
  }
}
