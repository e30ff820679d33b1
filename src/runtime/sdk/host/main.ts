// The program that Loadout starts for a Node skill. It speaks on descriptor 3, so stdout is the skill's to print on.
import { Socket } from "node:net";
import { asLine, readLines } from "../../../system/message-lines.ts";
import type { ErrorJson } from "../../../system/run-errors.ts";
import { InvalidInputError, SkillError } from "../errors.ts";
import { current, type Data, type QueuedRun } from "../link.ts";
import { errorFrom, errorMember } from "./failures.ts";
import { type Loading, loadClass, type SkillClass } from "./loading.ts";

interface Message {
  id: number;
  method?: "load" | "execute";
  params: Loading & { input: Data; config?: Data; _meta: { queued_run?: QueuedRun } };
  result?: unknown;
  error?: { data: ErrorJson };
}

const channel = new Socket({ fd: 3, readable: true, writable: true });
const send = (message: Data) => void channel.write(asLine({ jsonrpc: "2.0", ...message }));
const waiting = new Map<number, (answer: Message) => void>();
let lastId = 0;

current.link = {
  notify: (method, params) => send({ method, params }),
  async request(method, params) {
    const id = ++lastId;
    try {
      send({ id, method, params });
    } catch (error) {
      throw new InvalidInputError(`the arguments of ${method} are not JSON: ${(error as Error).message}`);
    }
    const { result, error } = await new Promise<Message>((answered) => waiting.set(id, answered));
    waiting.delete(id);
    if (error) throw errorFrom(error.data);
    return result;
  },
};

let roots: string[] = [];
let kind: SkillClass;
let made: { skill: InstanceType<SkillClass>; config: string } | undefined;

function configured(config: Data) {
  const text = JSON.stringify(config);
  if (made?.config !== text) {
    current.config = config;
    made = { skill: new kind(config), config: text };
  }
  return made.skill;
}

async function work({ method, params }: Message): Promise<unknown> {
  current.queuedRun = params._meta.queued_run;
  if (method === "execute") return configured(params.config!).execute(params.input);
  roots = params.roots;
  const loaded = await loadClass(params);
  kind = loaded.kind;
  if (params.config) configured(params.config);
  return { files: loaded.files };
}

let running: number | undefined;

async function answer(request: Message): Promise<void> {
  const id = (running = request.id);
  try {
    const result = (await work(request)) ?? null;
    try {
      send({ id, result });
    } catch (error) {
      throw new SkillError(`its result is not JSON: ${(error as Error).message}`, { hint: "Return plain data." });
    }
  } catch (error) {
    send({ id, error: errorMember(error, roots) });
  }
  running = undefined;
}

// Such as a throw in a timer, or an `error` event with no listener. The process is not fit for another call.
process.on("uncaughtException", (error) => {
  if (running === undefined) console.error(error);
  else send({ id: running, error: errorMember(error, roots), _meta: { last: true } });
  channel.end(() => process.exit(1));
});

// Loadout has checked the size of what it sends.
readLines(channel, Infinity, (line) => {
  const message = JSON.parse(line) as Message;
  if (message.method) void answer(message);
  else waiting.get(message.id)?.(message);
});
channel.on("close", () => process.exit());
channel.on("error", () => {});
