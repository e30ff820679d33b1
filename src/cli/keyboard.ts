import { createInterface, type Interface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** Lines that come this close together were pasted. */
const PASTE_MS = 20;

/** The lines of stdin, for a chat's prompts and for answers to its questions. */
export class Keyboard {
  readonly #lines: Interface;
  readonly #isTerminal = process.stdin.isTTY === true;
  #typed: string[] = [];
  #isClosed = false;
  #wake = () => {};

  /** While it is open, Ctrl-C sends no signal. `onInterrupt` is told whether a line was half typed. */
  constructor(onInterrupt: (wasTyping: boolean) => void) {
    const output = this.#isTerminal ? process.stderr : undefined;
    this.#lines = createInterface({ input: process.stdin, output, terminal: this.#isTerminal, prompt: "" })
      .on("line", (line) => (this.#typed.push(line), this.#wake()))
      .on("close", () => ((this.#isClosed = true), this.#wake()))
      .on("SIGINT", () => {
        const wasTyping = this.#lines.line !== "";
        if (wasTyping) this.#clearLine();
        onInterrupt(wasTyping);
      });
  }

  #clearLine(): void {
    for (const name of ["e", "u"]) this.#lines.write(null, { ctrl: true, name });
  }

  async #waitAt(prompt: string, signal?: AbortSignal): Promise<void> {
    if (this.#typed.length > 0 || this.#isClosed) return;
    this.#lines.setPrompt(prompt);
    if (this.#isTerminal) this.#lines.prompt(true);
    const wake = () => this.#wake();
    signal?.addEventListener("abort", wake);
    await new Promise<void>((done) => (this.#wake = done));
    signal?.removeEventListener("abort", wake);
    this.#lines.setPrompt("");
  }

  /** None at the end of the input. From a pipe each line is one. */
  async prompt(): Promise<string | undefined> {
    await this.#waitAt("> ");
    if (!this.#isTerminal) return this.#typed.shift();
    await sleep(PASTE_MS);
    // The last line of a paste may have no line end.
    const rest = this.#isClosed ? "" : this.#lines.line;
    if (rest) this.#clearLine();
    return this.#typed.length > 0 ? [...this.#typed.splice(0), rest].join("\n").trim() : undefined;
  }

  /** What was typed before the question is no answer to it. */
  async answer(question: string, signal: AbortSignal): Promise<string> {
    const ahead = this.#typed.splice(0);
    if (!this.#isClosed) this.#clearLine();
    await this.#waitAt(question, signal);
    const answer = this.#typed.shift() ?? "";
    this.#typed = [...ahead, ...this.#typed];
    return answer;
  }

  close(): void {
    this.#lines.close();
  }
}
