import { expect, onTestFinished } from "vitest";
import { RECORD, until } from "../gateway/support.ts";
import { Upstream } from "../proxy/upstream.ts";
import { offline } from "../sources/support.ts";
import { CLI, type Files } from "../support/machine.ts";
import { freePort } from "../support/ports.ts";
import { examplesOf } from "./not-run.ts";
import { blocksOf, fileOf, ROOT } from "./pages.ts";
import { Shell } from "./shell.ts";

/** Prepares a home for one page, and follows the page. */
export type Walk = (reader: Reader) => Promise<void>;

export const HUB = "~/.loadout";
export const REPLY = "Ferns came before flowers.";

export const program = (script: string) => ({ text: `#!/bin/sh\n${script}\n`, mode: 0o755 });

const OUTSIDE_ADDRESS = /\b(?:https?|rediss?):\/\/(?!(?:[^\s/@]*@)?(?:127\.0\.0\.1|localhost)\b)[^\s'"]+/g;

/** Someone who follows a page, in a home where GitHub is `~/github` and `~/bin` comes first on the PATH. */
export class Reader {
  readonly m = offline({
    "~/bin/loadout": program(`exec "${process.execPath}" "${CLI}" "$@"`),
    "~/bin/npx": program("echo 'npx would ask the registry' >&2; exit 1"),
    "~/node_modules/loadout": { link: ROOT },
  });
  readonly #page: string;
  readonly #examples;
  readonly #substitutes = new Map<string, string>();
  #shell: Shell | undefined;

  private constructor(page: string) {
    this.#page = page;
    this.#examples = examplesOf(page);
    this.m.env.PATH = `${this.m.path("~/bin")}:${this.m.env.PATH}`;
  }

  /** Gives the page's examples that the walk has left out. Fails if a provider's real address was asked for. */
  static async follow(page: string, walk: Walk): Promise<string[]> {
    const reader = new Reader(page);
    const trap = await reader.#mock();
    trap.server.on("connect", (_, socket) => socket.destroy());
    reader.m.env.HTTPS_PROXY = trap.url;
    onTestFinished(() => reader.#leave());
    await walk(reader);
    expect(trap.connections).toBe(0);
    return reader.#examples.flatMap(({ steps }) => steps);
  }

  async #leave(): Promise<void> {
    await this.#shell?.close();
    if (this.m.has(RECORD)) this.m.run("stop");
  }

  async #mock(): Promise<Upstream> {
    const mock = await new Upstream(REPLY).listen();
    onTestFinished(() => mock.close());
    return mock;
  }

  /** A scripted model provider, which is also put in the user hub under these names. */
  async provider(...names: string[]): Promise<Upstream> {
    const mock = await this.#mock();
    const entry = `{ type: openai-compatible, base_url: "${mock.url}/v1" }`;
    for (const name of names) this.inHub({ [`api/${name}.yaml`]: `${name}: ${entry}\n` });
    return mock;
  }

  inHub(files: Files): void {
    for (const [name, content] of Object.entries(files)) this.m.write({ [`${HUB}/${name}`]: content });
  }

  /** From here on, the page's placeholders and addresses stand for these. */
  substitute(texts: Record<string, string>): void {
    for (const [from, to] of Object.entries(texts)) this.#substitutes.set(from, to);
  }

  #filled(text: string): string {
    const filled = [...this.#substitutes].reduce((all, [from, to]) => all.replaceAll(from, () => to), text);
    expect(filled.match(OUTSIDE_ADDRESS), "substitute a mock for these").toBeNull();
    return filled;
  }

  /** Runs what the page takes for granted. */
  async run(command: string, { input = "", code = 0 } = {}): Promise<string> {
    const result = await (this.#shell ??= new Shell(this.m)).run(command, input);
    expect(result.code, `${command}\n${result.output}`).toBe(code);
    return result.output;
  }

  #take(language: string, start: string): string {
    const next = this.#examples.find(({ block, steps }) => block.language === language && steps[0]?.startsWith(start));
    if (!next) throw new Error(`No ${language} block of ${this.#page} goes on with: ${start}`);
    return this.#filled(next.steps.shift()!);
  }

  /** Types the page's command that starts so, which has to be the next of its block, and has to print `expected`. */
  async type(start: string, expected: string | RegExp, options?: { input?: string; code?: number }): Promise<string> {
    const command = this.#take("sh", start);
    const output = await this.run(command, options);
    expect(output, command).toMatch(expected);
    return output;
  }

  /** The same for a command that stays in the foreground, as in a terminal of its own. */
  async keepRunning(start: string, expected: string | RegExp): Promise<void> {
    const log = this.m.path(`~/${start}.log`);
    await this.run(`${this.#take("sh", start)} >'${log}' 2>&1 &`);
    await until(() => expect(this.m.read(log)).toMatch(expected));
  }

  /** The page's next block in this language, which the walk then has to put to use. */
  block = (language: string, start = "") => this.#take(language, start);

  /** Saves the page's block in the user hub, as the file that its opening comment names. */
  save(file: string): void {
    const block = blocksOf(this.#page).find((one) => fileOf(one) === file)!;
    this.inHub({ [file]: block.language === "yaml" ? this.#filled(block.text) : this.block(block.language) });
  }

  /** Runs the page's next JavaScript block as a module. */
  runModule(): Promise<string> {
    this.m.write({ "example.mjs": this.block("js") });
    return this.run("node example.mjs");
  }

  /** Starts the daemon on a free port, which stands for the usual one. */
  async startDaemon(): Promise<void> {
    const port = String(await freePort());
    this.substitute({ 7437: port });
    await this.run(`loadout start --no-health --port ${port} &`);
    await until(() => fetch(`http://127.0.0.1:${port}/health`));
  }
}
