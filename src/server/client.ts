import { connect, type Socket } from "node:net";
import { version } from "../../package.json";
import { asLine, readLines, TOO_LARGE } from "../system/message-lines.ts";
import { LoadoutError } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { daemonFile, readRecord } from "../system/daemon-record.ts";
import type { Ask, Caller, Hello, Reply, Verdict } from "./wire.ts";

const VERDICT_MS = 20_000;
/** One that does not take the request to stop is killed. */
const STOP_MS = 5000;
const START_MS = 30_000;
const RETRY_MS = 15;
/** A daemon that found another one running has left, and that one may have gone since. */
const RESPAWN_MS = 5000;

export interface Accepted {
  socket: Socket;
  /** Rejects with the daemon's error, or if it goes away first. */
  result: Promise<unknown>;
}

const unavailable = (host: Host, message: string, hint: string) =>
  new LoadoutError("unavailable", message, { path: daemonFile(host, "daemon.log"), hint });

/** Gives nothing if no daemon takes the request, which has then not run. `onLine` gets the lines after the reply. */
export function offer(
  host: Host,
  ask: Ask,
  caller: Caller = {},
  onLine?: (line: string) => void,
): Promise<Accepted | undefined> {
  const { global, project, config, targets } = caller;
  const hello: Hello = { ...ask, version, host, caller: { global, project, config, targets } };
  const request = asLine(hello);
  if (Buffer.byteLength(request) > LIMITS.mcpMessageBytes)
    return Promise.reject(new LoadoutError("limit", `the arguments make ${TOO_LARGE}`));
  const record = readRecord(host);
  if (!record) return Promise.resolve(undefined);
  return new Promise((settle, fail) => {
    const socket = connect(record.socket);
    let onNext = (line: string) => {
      if ((JSON.parse(line) as Verdict) !== "accepted") return;
      clearTimeout(timer);
      const result = new Promise((done, refuse) => {
        const lost = "the daemon stopped before it answered. The request may have run, so it was not repeated";
        socket.on("close", () => refuse(unavailable(host, lost, "`loadout logs` may say why.")));
        onNext = (text) => {
          const reply = JSON.parse(text) as Reply;
          onNext = onLine ?? (() => {});
          if (reply.error) refuse(new LoadoutError(reply.error.code, reply.error.message, reply.error));
          else done(reply.result);
        };
      });
      result.catch(() => {});
      settle({ socket, result });
    };
    const timer = setTimeout(
      () => {
        fail(
          new LoadoutError("busy", `the daemon (process ${record.pid}) does not answer`, {
            hint: "`loadout stop` ends it.",
          }),
        );
        socket.destroy();
      },
      ask.ask === "stop" ? STOP_MS : VERDICT_MS,
    );
    readLines(socket, Infinity, (line) => onNext(line));
    socket.on("error", () => {});
    socket.on("close", () => {
      clearTimeout(timer);
      settle(undefined);
    });
    socket.write(request);
  });
}

/** The same, with a daemon started where none runs, or where an older one has just made way. */
export async function reach(...request: Parameters<typeof offer>): Promise<Accepted> {
  const [host] = request;
  const deadline = Date.now() + START_MS;
  let hasFailed = () => false;
  for (let spawnAt = 0; !hasFailed() && Date.now() < deadline;) {
    const accepted = await offer(...request);
    if (accepted) return accepted;
    if (Date.now() >= spawnAt) {
      hasFailed = (await import("./spawn.ts")).spawnDaemon(host);
      spawnAt = Date.now() + RESPAWN_MS;
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
  throw unavailable(host, "the daemon could not be started", "`loadout logs` or `loadout start` shows why.");
}

/** One request and its reply. */
export async function askDaemon<T>(host: Host, ask: Ask, caller: Caller): Promise<T> {
  const { socket, result } = await reach(host, ask, caller);
  return (await result.finally(() => socket.destroy())) as T;
}
