import { statSync } from "node:fs";
import type { Socket } from "node:net";
import { gt, valid } from "semver";
import { version } from "../../package.json";
import { locateHubs, realIfThere, userSite } from "../hub/locate.ts";
import { asLine, readLines } from "../system/message-lines.ts";
import type { Environments } from "../models/environments.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { isFields, jsonIn } from "../system/values.ts";
import type { HubWorkers } from "./hub-workers.ts";
import type { SocketRoutes } from "./socket-routes.ts";
import type { Visits } from "./visits.ts";
import type { Hello, Reply, Status, Verdict } from "./wire.ts";

interface Parts {
  host: Host;
  /** The daemon's own `--config`. */
  config: string | undefined;
  routes: SocketRoutes;
  workers: HubWorkers;
  visits: Visits;
  environments: Environments;
  /** Aborted when the daemon begins to stop. */
  ending: AbortSignal;
  log: (line: string) => void;
  status: () => Status;
  stop: (why: string) => void;
}

/** Reads the first line on the daemon's socket, and answers what concerns the daemon itself. */
export class Greeter {
  /** The tools are switched for the whole machine, so the folder in which the daemon was started must not move them. */
  toolsHub: string;
  wasWoken = false;
  readonly #parts: Parts;
  readonly #builtAt: number | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#builtAt = this.#programTime();
    this.toolsHub = locateHubs(parts.host, { global: true, config: parts.config })[0]!.dir;
  }

  #programTime(): number | undefined {
    return attempt([], "", () => statSync(this.#parts.host.program[1]).mtimeMs);
  }

  greet(socket: Socket): void {
    socket.on("error", () => {});
    const reader = readLines(socket, LIMITS.mcpMessageBytes, (line) => {
      reader.stop();
      const hello = jsonIn(line) as Hello;
      if (!isFields(hello)) return void socket.destroy();
      const isOutdated = (valid(hello.version) && gt(hello.version, version)) || this.#programTime() !== this.#builtAt;
      const verdict: Verdict =
        hello.ask !== "stop" && (isOutdated || this.#parts.ending.aborted) ? "leaving" : "accepted";
      if (verdict === "accepted" && isFields(hello.host?.env))
        this.#parts.environments.add(hello.host.env, hello.ask === "wake");
      socket.write(asLine(verdict), (error) => {
        // Its caller gave up while this process was suspended, and takes it that nothing has run.
        if (error) return;
        if (verdict === "leaving") this.#parts.stop("a newer Loadout takes over");
        else if (hello.ask === "stop") this.#parts.stop("it was told to");
        else if (hello.ask === "status") socket.end(asLine({ result: this.#parts.status() }));
        else if (hello.ask === "wake") socket.end(asLine(this.#wake(userSite(hello.host).dir)));
        else if (hello.ask === "link") socket.end(asLine({ result: this.#link(hello) }));
        else void this.#parts.routes.handle(hello, socket);
      });
    });
  }

  #link({ host, caller: { global, project, config } }: Hello): { url: string } {
    this.#parts.workers.warm();
    // It is relative to the caller's folder, and the page may go on to another project.
    const fixed = config === undefined ? undefined : locateHubs(host, { config })[0]!.dir;
    const code = this.#parts.visits.newLink({ host, narrowing: { global, project, config: fixed } });
    return { url: `${this.#parts.status().url}/?link=${code}` };
  }

  /** The tools get the providers of the hub that switched them, or else none. */
  #wake(hub: string): Reply {
    if (realIfThere(hub) !== realIfThere(this.toolsHub)) {
      if (this.#parts.config !== undefined) {
        const message = `the daemon was started for the hub ${this.toolsHub} alone, and cannot serve this one`;
        return { error: { code: "busy", path: hub, message, hint: "`loadout stop` ends it." } };
      }
      this.#parts.log(`proxy: the tools now get the providers of ${hub}`);
      this.toolsHub = hub;
    }
    this.wasWoken = true;
    return { result: this.#parts.status() };
  }
}
