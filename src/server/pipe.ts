import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { asLine, readLines } from "../system/message-lines.ts";
import { explain, LoadoutError, type Problem, toProblem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { splitBom } from "../system/text.ts";
import { type Fields, isFields, jsonIn, valueAt } from "../system/values.ts";
import { Batches } from "./batches.ts";
import { reach } from "./client.ts";
import { CANCELLED, Conversation } from "./conversation.ts";
import type { Caller } from "./wire.ts";

/** After the client's input has ended, as in `echo ... | loadout mcp serve`, a silence this long cancels what is open. */
const LINGER_MS = 1500;
const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;

export interface PipeOptions {
  caller: Caller;
  only?: string;
  input: Readable;
  output: Writable;
  onProblems: (problems: Problem[]) => void;
}

function clientNameIn({ params }: Fields): string | undefined {
  const name =
    valueAt(params, ["clientInfo", "name"]) ?? valueAt(params, ["_meta", "io.modelcontextprotocol/clientInfo", "name"]);
  return typeof name === "string" ? name : undefined;
}

/**
 * Joins a client's stdio to the daemon, until the client's input ends. If the daemon goes, the client's next message
 * starts another, and the session goes on there.
 */
export function pipeToDaemon(host: Host, { caller, only, input, output, onProblems }: PipeOptions): Promise<void> {
  const conversation = new Conversation();
  const batches = new Batches((line) => output.write(`${line}\n`));
  let socket: Socket | undefined;
  /** What waits for a connection, while one is being made. */
  let queue: string[] | undefined;
  let clientName: string | undefined;
  let hasSpoken = false;
  let afterChange = () => {};

  const tell = (messages: Fields[]) => {
    for (const message of messages) batches.pass(message, JSON.stringify(message));
    afterChange();
  };
  const fromDaemon = (line: string) => {
    const message = JSON.parse(line) as Fields;
    if (conversation.fromDaemon(message)) batches.pass(message, line);
    hasSpoken = true;
    afterChange();
  };
  const join = async (lines: string[]) => {
    const accepted = await reach(host, { ask: "serve", only, clientName }, caller, fromDaemon);
    onProblems((await accepted.result) as Problem[]);
    socket = accepted.socket.on("close", () => {
      socket = undefined;
      tell(conversation.lose());
    });
    socket.write(lines.join(""));
  };

  const fromClient = (message: Fields, line: string) => {
    if (message.method === CANCELLED) batches.settle(valueAt(message, ["params", "requestId"]));
    const replay = socket || queue ? [] : conversation.replay();
    if (!conversation.fromClient(message)) return;
    if (socket) return void socket.write(`${line}\n`);
    if (queue) return void queue.push(`${line}\n`);
    clientName ??= clientNameIn(message);
    queue = [...replay.map(asLine), `${line}\n`];
    void join(queue)
      .catch((error: unknown) => {
        const problem = toProblem(error, "");
        onProblems([problem]);
        tell(conversation.lose(explain(new LoadoutError("unavailable", problem.message, problem))));
      })
      .finally(() => {
        queue = undefined;
        afterChange();
      });
  };
  readLines(input, LIMITS.mcpMessageBytes, (raw) => {
    const line = splitBom(raw)[1];
    const value = jsonIn(line);
    if (isFields(value)) fromClient(value, line);
    else if (Array.isArray(value) && value.length > 0 && value.every(isFields)) {
      batches.begin(value);
      for (const message of value) fromClient(message, JSON.stringify(message));
    } else if (line.trim() !== "") {
      const code = value === undefined ? PARSE_ERROR : INVALID_REQUEST;
      tell([{ jsonrpc: "2.0", id: null, error: { code, message: "a line is not a JSON-RPC message" } }]);
    }
  });

  return new Promise((done, fail) => {
    let timer: NodeJS.Timeout | undefined;
    const leave = () => {
      afterChange = () => {};
      socket?.destroy();
      done();
    };
    const linger = () => {
      clearTimeout(timer);
      if (queue) return;
      if (conversation.open.size === 0) leave();
      else if (hasSpoken) timer = setTimeout(leave, LINGER_MS);
    };
    input.on("error", (error) => fail(new LoadoutError("limit", `the session ends: ${error.message}`)));
    for (const event of ["end", "close"]) input.once(event, () => (afterChange = linger)());
  });
}
