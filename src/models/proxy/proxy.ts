import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { type Choice, choiceIn } from "../../hub/model-choice.ts";
import { attempt, type ErrorCode, explain, LoadoutError } from "../../system/errors.ts";
import { confinedTo } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { Recent } from "../../system/recent.ts";
import { cached } from "../../system/values.ts";
import { ModelCaller } from "../calling/caller.ts";
import { type LineOptions, LiveLines } from "../calling/live-lines.ts";
import { POLICY, type Policy } from "../calling/policy.ts";
import { describe, type Tried } from "../calling/verdict.ts";
import type { Failure } from "../failure.ts";
import { liveRoster } from "../live-roster.ts";
import { LOOP_STATUS, loopError, VIA_HEADER } from "../loop.ts";
import type { ModelRoster, RosterOptions, Target } from "../roster.ts";
import type { CallStore } from "../store.ts";
import { recordOf } from "../usage-log.ts";
import type { UsageRecord } from "../usage-record.ts";
import { readBody, RequestBody } from "./body.ts";
import { countTokens } from "./counting.ts";
import type { Incoming, Route } from "./incoming.ts";
import { modelEntry, modelList } from "./listing.ts";
import { offeredModels, targetsFor } from "./naming.ts";
import { sendFailure, sendJson, sendStopping, STOPPING } from "./outlet.ts";
import { type Memory, Relay } from "./relay.ts";
import { projectOf, toolByUserAgent } from "./sender.ts";
import { Signatures } from "./signatures.ts";

export interface ProxyOptions extends RosterOptions, LineOptions {
  /** The folder of the hub for the routes under `/for/TOOL`, if they do not have the hubs of the others. */
  toolsHub?: () => string;
  /** Holds for every tool, in place of the hub's. */
  choice?: Choice;
  log: (line: string) => void;
  policy?: Partial<Policy>;
  /** It stays its owner's to close. */
  store: CallStore;
  /** Hears of each request that has ended, with its `traceparent` header. */
  onCall?: (record: UsageRecord, traceparent: unknown) => void;
}

const LONGEST_NAME = 300;
const MOST_SAID = 200;
/** For a request that is still being read when it is cut short. */
const CUT_MS = 200;
const REFUSALS: Partial<Record<ErrorCode, Omit<Failure, "message">>> = {
  "not-found": { kind: "unknown-model", status: 404 },
  limit: { kind: "bad-request", status: 413 },
};

/** Serves requests in any of the four formats from the hub's providers. */
export class ModelProxy {
  readonly #options: ProxyOptions;
  readonly #roster: () => ModelRoster;
  readonly #toolsRoster: () => ModelRoster;
  readonly #lines: LiveLines;
  readonly #caller: ModelCaller;
  readonly #memory: Memory;
  readonly #said = new Recent<string, true>(MOST_SAID);
  readonly #mark = randomBytes(6).toString("hex");
  readonly #running = new Map<ServerResponse, { served: Promise<void>; ending: AbortController }>();

  constructor(host: Host, options: ProxyOptions) {
    const { log, policy, toolsHub, names, store } = options;
    this.#options = options;
    this.#roster = liveRoster(host, options);
    const byHub = new Map<string, () => ModelRoster>();
    const rosterOf = (config: string) => cached(byHub, config, () => liveRoster(host, { config, names }))();
    this.#toolsRoster = toolsHub ? () => rosterOf(toolsHub()) : this.#roster;
    this.#lines = new LiveLines(host, options);
    this.#caller = new ModelCaller({ lineTo: this.#lines.lineTo, log, policy, traffic: store.traffic });
    this.#memory = { translator: this.#caller.translator, signatures: new Signatures() };
  }

  /** Whether this proxy sent the request itself. */
  isOwn = ({ headers }: IncomingMessage) => headers[VIA_HEADER]?.includes(this.#mark) === true;

  refuseLoop(route: Pick<Route, "format">, response: ServerResponse): void {
    this.refuse(route, response, { kind: "transient", status: LOOP_STATUS, message: explain(loopError()) });
  }

  refuse({ format }: Pick<Route, "format">, response: ServerResponse, failure: Failure): void {
    sendFailure(response, format, failure);
  }

  refuseForStopping({ format }: Pick<Route, "format">, response: ServerResponse): void {
    sendStopping(response, format);
  }

  handle(route: Route, request: IncomingMessage, response: ServerResponse): void {
    const { mostRunning = POLICY.mostRunning } = this.#options.policy ?? {};
    if (this.#running.size >= mostRunning) {
      const message = `Loadout's proxy is serving ${mostRunning} requests, its limit. Does a provider lead back to it?`;
      return this.refuse(route, response, { kind: "transient", status: 503, message });
    }
    const ending = new AbortController();
    const served = this.#serve(route, request, response, ending).catch((error: unknown) => {
      const isExpected = error instanceof LoadoutError;
      if (!isExpected) this.#options.log(`a request failed: ${error instanceof Error ? error.stack : String(error)}`);
      const failure: Failure = isExpected
        ? { kind: "bad-request", status: 400, ...REFUSALS[error.code], message: explain(error) }
        : { kind: "transient", status: 500, message: "the request failed in Loadout; see `loadout logs`" };
      if (response.headersSent) response.destroy();
      else this.refuse(route, response, failure);
    });
    this.#running.set(response, { served, ending });
    void served.then(() => this.#running.delete(response));
  }

  /** Gives the running requests some time, ends the rest with an error, and writes out their usage. */
  async close(graceMs: number): Promise<void> {
    const timers = [
      setTimeout(() => this.#running.forEach(({ ending }) => ending.abort(STOPPING)), graceMs),
      setTimeout(() => this.#running.forEach((_, response) => response.destroy()), graceMs + CUT_MS),
    ];
    await Promise.all([...this.#running.values()].map(({ served }) => served));
    timers.forEach(clearTimeout);
    await this.#options.store.usage.flush();
  }

  /** A token that is no admin gets the hubs that the daemon was started for, whatever tool it names. */
  #rosterFor = ({ tool, grant }: Route) =>
    tool === undefined || confinedTo(grant) !== undefined ? this.#roster() : this.#toolsRoster();
  #choiceFor = (roster: ModelRoster, tool: string | undefined) => this.#options.choice ?? choiceIn(roster.layers, tool);

  async #serve(
    route: Route,
    request: IncomingMessage,
    response: ServerResponse,
    ending: AbortController,
  ): Promise<void> {
    const startedAt = performance.now();
    const { headers } = request;
    const tool = route.tool ?? toolByUserAgent(headers);
    if (route.action === "list") {
      const roster = this.#rosterFor(route);
      const { format, model } = route;
      const ids = offeredModels(roster, this.#choiceFor(roster, tool));
      if (model !== undefined) this.#targets(roster, model, tool);
      return sendJson(response, 200, model === undefined ? modelList(format, ids) : modelEntry(format, model));
    }

    response.on("close", () => response.writableEnded || ending.abort());
    if (response.destroyed) return;
    const body = await readBody(request).then((bytes) => new RequestBody(bytes));
    const model = route.model ?? body.valueOf("model") ?? "";
    if (typeof model !== "string" || model.length > LONGEST_NAME)
      throw new LoadoutError("invalid", `model should be a name of up to ${LONGEST_NAME} characters`);
    const stream = route.stream ?? body.valueOf("stream") === true;
    const via = headers[VIA_HEADER] ? `${String(headers[VIA_HEADER])},${this.#mark}` : this.#mark;
    const project = projectOf(headers, body.bytes);
    const incoming: Incoming = { route, headers, body, model, stream, tool, project, via, signal: ending.signal };
    const targets = this.#targets(this.#rosterFor(route), model, tool);
    if (route.action === "count") {
      const line = attempt([], "", () => this.#lines.lineTo(targets[0]!));
      return countTokens(incoming, line, response, this.#memory.signatures);
    }

    const relay = new Relay(incoming, targets, response, this.#memory);
    const tried = await this.#caller.call(relay);
    relay.finish(tried);
    for (const name of relay.leftOut) this.#sayOnce(`${name} is left out in translation, since only its vendor has it`);
    this.#record(incoming, tried, relay.id, startedAt);
  }

  /** For what would be the same on every request. */
  #sayOnce(line: string): void {
    if (!this.#said.has(line)) this.#options.log(line);
    this.#said.set(line, true);
  }

  #targets(roster: ModelRoster, model: string, tool: string | undefined): Target[] {
    return targetsFor(roster, this.#choiceFor(roster, tool), model, (name, error) =>
      this.#sayOnce(`${name} is passed over: ${explain(error)}`),
    );
  }

  #record(
    { tool, project, route, headers }: Incoming,
    tried: Tried[],
    id: string | undefined,
    startedAt: number,
  ): void {
    const last = tried.at(-1)!;
    if (last.failure) this.#options.log(`a request failed at ${describe(last)}`);
    const record = { ...recordOf(last, startedAt), id, tool, project, token: route.grant?.name };
    this.#options.store.usage.add(record);
    this.#options.onCall?.(record, headers.traceparent);
  }
}
