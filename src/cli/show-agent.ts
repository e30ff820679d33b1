import type { AgentOutcome } from "../agent/harness.ts";
import type { AgentEvent, AgentQuestion } from "../agent/published.ts";
import { LEAD } from "../agent/types.ts";
import { clip, plural } from "../system/text.ts";
import type { Fields } from "../system/values.ts";
import { showRunError } from "./show-outcome.ts";
import { oneLine, printable, type Terminal } from "./terminal.ts";

const MAIN_KEYS = ["command", "pattern", "path", "name", "agent", "subject", "to", "id", "query"];
const LEVELS = {
  messages: "too many messages",
  old_results: "old results",
  large_results: "large results",
  summary: "a summary",
};
const MOST_CONTENT_LINES = 40;

function gistOf(input: Fields): string {
  const main = MAIN_KEYS.map((key) => input[key]).find(
    (value) => typeof value === "string" || typeof value === "number",
  );
  return main === undefined ? (Object.keys(input).length > 0 ? JSON.stringify(input) : "") : String(main);
}

export const clipped = (text: string, width: number) => clip(oneLine(text.slice(0, 4 * width)), width);

/** A run as it goes. Calls go to stderr. The lead's words stream to a terminal, while a pipe gets the result alone. */
export class AgentView {
  readonly #streams: boolean;
  readonly #terminal: Terminal;
  #isInLine = false;
  /** Events wait here while a question is on the screen. */
  #held: AgentEvent[] | undefined;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
    this.#streams = process.stdout.isTTY === true && !terminal.flags.json;
  }

  #say(...lines: string[]): void {
    if (this.#isInLine) process.stdout.write("\n");
    this.#isInLine = false;
    this.#terminal.message(lines);
  }

  readonly show = (event: AgentEvent): void => {
    if (this.#held) return void this.#held.push(event);
    const { width, color, flags } = this.#terminal;
    const who = event.agent === LEAD ? "" : `[${event.agent}] `;
    const aside = (text: string) => this.#say(color.dim(clipped(who + text, width)));
    if (event.type === "text" && this.#streams && event.agent === LEAD && event.text) {
      process.stdout.write(printable(event.text.replaceAll("\r", "")));
      this.#isInLine = !event.text.endsWith("\n");
    } else if (event.type === "warning") this.#say(`${color.yellow("warning")} ${this.#terminal.text(event.text)}`);
    else if (event.type === "discard") aside("(the reply broke off)");
    else if (event.type === "call") aside(`> ${event.tool} ${gistOf(event.input)}`);
    else if (event.type === "compaction")
      aside(`(compacted by ${LEVELS[event.level]}: ${event.before} to ${event.after} tokens)`);
    else if (event.type === "result" && flags.verbose) this.#say(color.dim(printable(event.text).replace(/^/gm, "  ")));
    else if (event.type === "result" && event.is_error)
      this.#say(color.red(`  ${clipped(who + event.text, 2 * width)}`));
  };

  /** All of a command, and the start of a file's text. */
  async ask({ agent, tool, input, reason }: AgentQuestion, answer: (question: string) => Promise<string>) {
    const terminal = this.#terminal;
    const shown = Object.entries(input).flatMap(([key, value]) => {
      const lines = printable(typeof value === "string" ? value : JSON.stringify(value)).split("\n");
      if (lines.length === 1) return `  ${oneLine(key)}: ${lines[0]}`;
      return [
        `  ${oneLine(key)}:`,
        ...terminal.some(lines, key === "command" ? Infinity : MOST_CONTENT_LINES, (line) => `    ${line}`),
      ];
    });
    this.#say(
      `${terminal.color.yellow(`${agent === LEAD ? "The agent" : agent} wants to use ${oneLine(tool)}`)}: ${terminal.text(reason)}`,
      ...shown,
    );
    this.#held = [];
    const typed = (await answer("Allow it? [y]es, [a]lways in this run, [N]o: ")).trim().toLowerCase();
    const held = this.#held;
    this.#held = undefined;
    held.forEach(this.show);
    return /^a(?:lways)?$/.test(typed) ? ("always" as const) : /^y(?:es)?$/.test(typed);
  }

  /** The result, why it stopped, and what it has cost. */
  end({ result, stop_reason, error, turns, usage, cost, estimated }: AgentOutcome): void {
    const terminal = this.#terminal;
    const { dim, red } = terminal.color;
    this.#say();
    if (!this.#streams && result) terminal.print([result]);
    if (stop_reason === "aborted") terminal.message([red("Interrupted.")]);
    else if (error)
      terminal.message(
        showRunError(terminal, error, red(stop_reason === "error" ? "error" : `stopped (${stop_reason})`)),
      );
    const input = usage.input + usage.cache_read + usage.cache_write;
    const price = cost ? `, $${cost.toFixed(4)}` : "";
    if (turns + input > 0)
      terminal.message([
        dim(
          `${plural(turns, "turn")}, ${input} tokens in, ${usage.output} out${price}${estimated ? " (estimated)" : ""}`,
        ),
      ]);
  }
}
