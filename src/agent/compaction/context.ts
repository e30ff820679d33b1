import { type Counter, MEDIA } from "../../models/counting/counter.ts";
import type { Message, ToolDefinition, Usage } from "../../models/message.ts";
import { inputOf } from "../../models/token-usage.ts";
import { textPart } from "../../models/wire/media.ts";
import { RunError } from "../../system/run-errors.ts";
import { Stop } from "../ending.ts";
import type { Section } from "../prompt.ts";
import { messagesOf, type Step } from "../steps.ts";
import type { RunFolder } from "../store/run-folder.ts";

/** Where nothing says what a model's window is. An overflow then corrects it. */
export const USUAL_WINDOW = 128_000;
const LARGEST_RESULT = 25_000;
/** The least that a request leaves for the reply: this share of the window, up to so many tokens. */
const FOR_REPLY = { share: 0.05, tokens: 1024 };
/**
 * An overflow that states no window lowers the aim to this share of what was sent. It leaves `first` tokens for the
 * history, in case the provider has only had a bad moment, and `again` if it is not the first.
 */
const AFTER_OVERFLOW = { share: 0.8, first: 4000, again: 1000 };
/** A provider's count corrects ours up to this factor. */
const MOST_SCALE = 2;

export const overflow = (message: string) =>
  new Stop(
    "context_overflow",
    new RunError("TokenLimitExceededError", message, {
      hint: "`--show-prompt` shows what takes the room, and `--window` states the model's window.",
    }),
  );

interface Frame {
  counter: Counter;
  folder: RunFolder;
  window: number;
  /** The share of the window at which it is compacted. */
  threshold: number;
  compacts: boolean;
  tools: ToolDefinition[];
}

/** One agent's window, and what is in it. Each step is counted once, so a turn costs no more as the history grows. */
export class Context {
  readonly counter: Counter;
  readonly folder: RunFolder;
  readonly compacts: boolean;
  readonly tools: ToolDefinition[];
  window: number;
  sections: Section[] = [];
  /** Tokens for the history, as of the last fitting. */
  room = 0;
  readonly #threshold: number;
  readonly #counts = new WeakMap<Step, number>();
  #system: Message = { role: "system", parts: [] };
  #empty = 0;
  #fixed = 0;
  #scale = 1;
  #isEstimate = true;
  #ceiling = Infinity;

  constructor(frame: Frame) {
    this.counter = frame.counter;
    this.folder = frame.folder;
    this.compacts = frame.compacts;
    this.tools = frame.tools;
    this.window = frame.window;
    this.#threshold = frame.threshold;
  }

  async setPrompt(sections: Section[]): Promise<void> {
    this.sections = sections;
    this.#system = { role: "system", parts: [textPart(sections.map(({ text }) => text).join("\n\n"))] };
    const bare = await this.counter.conversation({ messages: [this.#system], tools: this.tools });
    [this.#fixed, this.#isEstimate] = [bare.tokens, bare.estimated];
    this.#empty = (await this.counter.conversation({ messages: [] })).tokens;
  }

  requestFor(steps: Step[]) {
    const messages = [this.#system];
    for (const step of steps) messages.push(...messagesOf(step));
    return { messages, tools: this.tools };
  }

  /** The prompt and the tools. */
  get fixed(): number {
    return Math.ceil(this.#fixed * this.#scale);
  }

  /** No request is larger. */
  get most(): number {
    return this.window - Math.ceil(Math.min(FOR_REPLY.tokens, this.window * FOR_REPLY.share));
  }

  /** The same, or less once the provider has refused a request that seemed to fit. */
  get safe(): number {
    return Math.floor(Math.min(this.most, this.#ceiling));
  }

  /** Past this, it is compacted. */
  get aim(): number {
    return Math.floor(Math.min(this.safe, this.window * this.#threshold));
  }

  /** Tokens for one new result. */
  get resultRoom(): number {
    return Math.min(LARGEST_RESULT, Math.floor(this.room / 3));
  }

  get mediaTokens(): number {
    return MEDIA.image * this.#scale;
  }

  /** Past `most` it is only sure to be above that. */
  readonly textTokens = async (text: string, most = this.window) =>
    Math.ceil((await this.counter.text(text, most)).tokens * this.#scale);

  async tokensOf(steps: Step[]): Promise<number> {
    let tokens = 0;
    for (const step of steps) tokens += this.#counts.get(step) ?? (await this.#count(step));
    return Math.ceil(tokens * this.#scale);
  }

  async #count(step: Step): Promise<number> {
    const { tokens } = await this.counter.conversation({ messages: messagesOf(step) }, this.window);
    // Steps that are merged into one message are joined by a token.
    const count = tokens - this.#empty + 1;
    this.#counts.set(step, count);
    return count;
  }

  /** Corrects an estimate by what the provider has counted. */
  learn(sent: number, usage: Usage | undefined): void {
    if (!usage || !this.#isEstimate || inputOf(usage) > this.window) return;
    this.#scale = Math.min(MOST_SCALE, Math.max(1, (this.#scale * inputOf(usage)) / sent));
  }

  /** The provider has refused a request of `sent` tokens as too long. */
  lower(sent: number, statedWindow = Infinity): void {
    this.window = Math.min(this.window, statedWindow);
    const least = Number.isFinite(this.#ceiling) ? AFTER_OVERFLOW.again : AFTER_OVERFLOW.first;
    const ceiling = Math.max(sent * AFTER_OVERFLOW.share, this.fixed + least);
    this.#ceiling = Math.min(this.#ceiling, ceiling);
  }
}
