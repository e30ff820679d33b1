import { mkdirSync } from "node:fs";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { errorCode } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { type ProcessTree, startTree } from "../../system/process-tree.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { omit } from "../../system/values.ts";
import { type Launch, neutralFolder } from "../launch.ts";

const LONGEST_LOG_LINE = 8000;
const LINES_KEPT = 5;
/** What a process wrote just before it exited is still in the pipe, which a child of its own may hold open for ever. */
const DRAIN_MS = 100;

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
  /** Why it ended by itself, with the last that it wrote to stderr. */
  fault: string | undefined;
  readonly #launch: Launch;
  readonly #program: Program;
  readonly #log: (line: string) => void;
  readonly #lastLines: string[] = [];
  #tree: ProcessTree | undefined;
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
    const inherited = omit(host.env, ["LOADOUT_TOKEN"]) as NodeJS.ProcessEnv;
    this.#tree = startTree(command, args, { cwd, env: { ...inherited, ...server.env, ...env } });
    const { child } = this.#tree;
    const buffer = new ReadBuffer({ maxBufferSize: LIMITS.mcpMessageBytes });
    child.stdout.on("data", (chunk: Buffer) => this.#read(buffer, chunk));
    const flush = this.#drain(child.stderr);
    child.stdin.on("error", () => {});
    // Node's own message would quote the arguments, with their secrets filled in.
    child.on("error", (error) => this.#fail(`its command or its cwd cannot be used (${errorCode(error)})`));
    child.on("exit", (code, signal) => {
      const report = () => {
        flush();
        const said = this.#lastLines.length > 0 ? `, after saying: ${this.#lastLines.join(" | ").slice(-600)}` : "";
        this.#fail(`it ${signal ? `was ended by ${signal}` : `exited with code ${code}`}${said}`);
      };
      const timer = setTimeout(report, DRAIN_MS);
      child.once("close", () => (clearTimeout(timer), report()));
    });
  }

  #read(buffer: ReadBuffer, chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      return this.#fail(`it sent a message of over ${LIMITS.mcpMessageBytes / 2 ** 20} MB`);
    }
    while (!this.#isClosed) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        this.#log("skipped a line on stdout that is JSON, but no MCP message");
      }
    }
  }

  /** By whole lines, so that no secret is cut in two before it is masked. */
  #drain(stream: NodeJS.ReadableStream): () => void {
    let rest = "";
    const note = (raw: string) => {
      const line = this.#launch.redact(raw).trim().slice(0, LONGEST_LOG_LINE);
      if (line === "") return;
      this.#log(line);
      // A stack trace would push the message out.
      if (!/^(?:at |[\^~{}\]]+$|Node\.js v)/.test(line) && this.#lastLines.push(line) > LINES_KEPT)
        this.#lastLines.shift();
    };
    stream.setEncoding("utf8").on("data", (text: string) => {
      const lines = (rest + text).split("\n");
      rest = lines.pop()!.slice(0, 2 * LONGEST_LOG_LINE);
      lines.forEach(note);
    });
    return () => {
      note(rest);
      rest = "";
    };
  }

  #fail(fault: string): void {
    if (!this.#isClosed) this.fault = fault;
    void this.close();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#tree?.child.stdin.write(serializeMessage(message));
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
