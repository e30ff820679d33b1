import { existsSync, mkdirSync } from "node:fs";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { errorCode } from "../../system/errors.ts";
import { isBottomless } from "../../system/json-text.ts";
import { LIMITS } from "../../system/limits.ts";
import { type ProcessTree, startTree } from "../../system/process-tree.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { type Fields, isFields, jsonIn, omit } from "../../system/values.ts";
import { type Launch, neutralFolder } from "../launch.ts";
import { asLine, readLines, TOO_DEEP, TOO_LARGE } from "../../system/message-lines.ts";
import { receive } from "../messages.ts";

const LONGEST_LOG_LINE = 8000;
const LINES_KEPT = 5;
/** What a process wrote just before it exited is still in the pipe, which a child of its own may hold open for ever. */
const DRAIN_MS = 100;

const isMessage = (value: unknown): value is Fields => isFields(value) && value.jsonrpc === "2.0";

/** Node's own message would quote the arguments, with their secrets filled in. */
function whyNotStarted(error: Error, cwd: string): string {
  if (errorCode(error) !== "ENOENT") return `its command or its cwd cannot be used (${errorCode(error)})`;
  return existsSync(cwd) ? "its command is not installed, or not on the PATH" : "its cwd is not there";
}

export interface Program {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** The SDK's own stdio transport signals only the direct child, and starts a second copy to learn a server's era. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The SDK tells stdio from HTTP by this and `pid`. */
  readonly stderr = null;
  /** Why it ended by itself, with its last words. */
  fault: string | undefined;
  readonly #launch: Launch;
  readonly #program: Program;
  readonly #log: (line: string) => void;
  readonly #lastLines: string[] = [];
  #tree: ProcessTree | undefined;
  /** Notes what it has written since its last full line. */
  #flush: (() => void) | undefined;
  #hasSpoken = false;
  #isClosed = false;

  constructor(launch: Launch, program: Program, log: (line: string) => void) {
    this.#launch = launch;
    this.#program = program;
    this.#log = log;
  }

  get pid(): number | undefined {
    return this.#tree?.child.pid;
  }

  async start(): Promise<void> {
    const { host, server, cwd } = this.#launch;
    const { command, args, env } = this.#program;
    if (cwd === neutralFolder(host)) mkdirSync(cwd, { recursive: true, mode: OWNER_ONLY.folder });
    const inherited = omit(host.env, ["LOADOUT_TOKEN", "LOADOUT_REDIS_URL"]) as NodeJS.ProcessEnv;
    this.#tree = startTree(command, args, { cwd, env: { ...inherited, ...server.env, ...env } });
    const { child } = this.#tree;
    const stdout = readLines(child.stdout, LIMITS.mcpMessageBytes, (line) => this.#read(line));
    child.stdout.on("error", () => this.#fail(`it sent ${TOO_LARGE}`));
    const restOfStderr = this.#drain(child.stderr);
    this.#flush = () => {
      this.#flush = undefined;
      this.#noteStray(stdout.rest());
      this.#note(restOfStderr());
    };
    child.stdin.on("error", () => {});
    child.on("error", (error) => this.#fail(whyNotStarted(error, cwd)));
    child.on("exit", (code, signal) => {
      const report = () =>
        this.#fail(`it ${signal ? `was ended by ${signal}` : `exited with code ${code}`}${this.lastWords()}`);
      const timer = setTimeout(report, DRAIN_MS);
      child.once("close", () => (clearTimeout(timer), report()));
    });
  }

  /** For the end of a sentence on why it failed. */
  lastWords(): string {
    this.#flush?.();
    return this.#lastLines.length > 0 ? `, after saying: ${this.#lastLines.join(" | ").slice(-600)}` : "";
  }

  #read(line: string): void {
    const messages = [jsonIn(line)].flat().filter(isMessage);
    if (messages.length === 0) return isBottomless(line) ? this.#fail(`it sent ${TOO_DEEP}`) : this.#readStray(line);
    this.#hasSpoken = true;
    for (const message of messages) if (!this.#isClosed) receive(this, message);
  }

  /** A BOM, or a banner with no line end, runs into the first answer. Later, such a line may be a log of our own. */
  #readStray(line: string): void {
    const start = this.#hasSpoken ? -1 : line.search(/\{\s*"(?:jsonrpc|id|result|error)"/);
    const answer = start > 0 && jsonIn(line.slice(start));
    if (!isMessage(answer) || "method" in answer) return this.#noteStray(line);
    this.#noteStray(line.slice(0, start));
    this.#read(line.slice(start));
  }

  /** Once it has spoken, stray text on stdout may be a piece of a result, which the log must not hold. */
  #noteStray(text: string): void {
    if (!this.#hasSpoken) this.#note(text);
    else if (text.trim() !== "") this.#log("skipped a line on stdout that is no MCP message");
  }

  #note(raw: string): void {
    const line = this.#launch.redact(raw).trim().slice(0, LONGEST_LOG_LINE);
    if (line === "") return;
    this.#log(line);
    // A stack trace would push the message out.
    if (!/^(?:at |[\^~{}\]]+$|Node\.js v)/.test(line) && this.#lastLines.push(line) > LINES_KEPT)
      this.#lastLines.shift();
  }

  /** By whole lines, so that no secret is cut in two before it is masked. Returns the way to the unfinished one. */
  #drain(stream: NodeJS.ReadableStream): () => string {
    let rest = "";
    stream.setEncoding("utf8").on("data", (text: string) => {
      const lines = (rest + text).split("\n");
      rest = lines.pop()!.slice(0, 2 * LONGEST_LOG_LINE);
      for (const line of lines) this.#note(line);
    });
    return () => rest;
  }

  #fail(fault: string): void {
    if (!this.#isClosed) this.fault = fault;
    void this.close();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#tree?.child.stdin.write(asLine(message));
  }

  async close(): Promise<void> {
    if (!this.#isClosed) {
      this.#isClosed = true;
      this.onclose?.();
    }
    await this.#tree?.end();
    for (const stream of this.#tree?.child.stdio ?? []) stream?.destroy();
  }
}
