import { createServer, type Server } from "node:http";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { daemonPort, DEFAULT_PORT, LOOPBACK, originAt } from "../../system/daemon-address.ts";
import type { Grant } from "../../system/grant.ts";
import { LIMITS } from "../../system/limits.ts";
import { isForwarded } from "./access.ts";
import { Doorman } from "./doorman.ts";
import { Flights } from "./flights.ts";
import { type HttpOptions, serveHttp } from "./http.ts";
import { FOR_A_TEAM, KEEPING_ALIVE, listenAt, listenOnLoopback } from "../listening.ts";
import { McpOverHttp } from "./mcp-http.ts";
import { ModelRoutes, type ModelRoutesOptions } from "./model-routes.ts";
import { endForStopping } from "./replies.ts";
import { coversLoopback, isForTeam, urlAt, type WantedAddress } from "./team-address.ts";
import { Keyring } from "../tokens/keyring.ts";
import { OwnerTokens } from "../tokens/owner.ts";
import { UseCounter } from "../tokens/uses.ts";

const LAST_WORDS_MS = 20;

export interface WebOptions extends Omit<HttpOptions, "doorman" | "flights" | "mcp" | "models">, WantedAddress {
  port?: number;
  proxy: Omit<ModelRoutesOptions, "port">;
  onConnection: (socket: Socket) => void;
}

interface Listeners {
  own: Server;
  port: number;
  /** At `--host`. */
  other?: { server: Server; url: string };
}

/**
 * The daemon's HTTP side. A team gets a listener of its own, and the machine's tools keep theirs. Which one a request
 * came to decides what it needs, and never its peer's address, since a reverse proxy here makes every peer look local.
 */
export class Web {
  readonly port: number;
  /** Where `--host` has it listen besides. */
  readonly hostUrl: string | undefined;
  readonly models: ModelRoutes;
  readonly #flights: Flights;
  readonly #servers: Server[];
  readonly #doorman: Doorman;
  readonly #keyring: Keyring;
  readonly #uses: UseCounter;
  readonly #mcp: McpOverHttp;

  static async open(options: WebOptions): Promise<Web> {
    const { host, address = LOOPBACK, pool } = options;
    const own = createServer(KEEPING_ALIVE).on("connection", options.onConnection);
    let wanted = options.port ?? daemonPort(host);
    let other: Listeners["other"];
    if (address !== LOOPBACK || isForTeam(options)) {
      const server = createServer(FOR_A_TEAM).on("connection", options.onConnection);
      server.maxConnections = LIMITS.teamConnections;
      const port = await listenAt(server, address, options.port ?? DEFAULT_PORT);
      other = { server, url: urlAt(address, port) };
      // macOS would let both listen there, and give the team's loopback requests to the machine's own listener.
      const isTeams = coversLoopback(address) && daemonPort(host) === port;
      wanted = isTeams || options.port === 0 ? 0 : daemonPort(host);
    }
    const port = await listenOnLoopback(own, wanted);
    if (wanted !== 0 && port !== wanted) pool.log(`port ${wanted} is taken, so it uses ${port} from now on`);
    return new Web(options, { own, port, other });
  }

  private constructor(options: WebOptions, { own, port, other }: Listeners) {
    const { host, pool, metrics, names = [] } = options;
    const owner = new OwnerTokens(host, originAt(port));
    const keyring = (this.#keyring = new Keyring(host, { log: pool.log, onLapsed: (grant) => this.#cutOff(grant) }));
    const uses = (this.#uses = new UseCounter(host, pool.log));
    const doorman = (this.#doorman = new Doorman({ owner, keyring, uses, names }));
    const flights = (this.#flights = new Flights(metrics.noteRequest));
    const mcp = (this.#mcp = new McpOverHttp(pool, () => doorman.isDraining));
    const models = (this.models = new ModelRoutes({ ...options.proxy, port }));
    const parts = { ...options, doorman, flights, mcp, models };
    const hasTeam = isForTeam(options);
    // For a reverse proxy that was pointed at the wrong one of the two.
    own.on("request", (request, response) => serveHttp(parts, request, response, hasTeam && isForwarded(request)));
    other?.server.on("request", (request, response) => serveHttp(parts, request, response, hasTeam));
    this.port = port;
    this.hostUrl = other?.url;
    this.#servers = other ? [own, other.server] : [own];
  }

  #cutOff(lapsed: Grant): void {
    for (const { grant, response } of this.#flights.all) if (grant === lapsed) response.destroy();
    this.#mcp.endSessionsOf(lapsed);
  }

  /** It goes on listening, so that a load balancer and new callers are told. */
  drain(mayWait: () => boolean): Promise<void> {
    this.#doorman.isDraining = true;
    return this.#flights.landed(mayWait);
  }

  stopListening(): void {
    this.#doorman.isDraining = true;
    for (const server of this.#servers) server.close();
  }

  /** Ends what is still open. */
  async close(): Promise<void> {
    const open = this.#flights.all;
    for (const { response } of open) endForStopping(response);
    if (open.length > 0) await sleep(LAST_WORDS_MS);
    this.#keyring.close();
    this.#uses.flush();
  }
}
