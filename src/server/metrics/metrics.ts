import type { ServerResponse } from "node:http";
import type { UsageRecord } from "../../models/usage-record.ts";
import type { SpanRecord } from "../../system/trace.ts";
import type { Flight } from "../web/flights.ts";
import type { Instruments } from "./instruments.ts";

const MOST_WAITING = 1000;

/** A figure that is read at each scrape. None leaves it out of that scrape. */
export interface Reading {
  /** Without `loadout_`. */
  name: string;
  help: string;
  labels?: string[];
  /** It only ever grows, and is served as a counter. */
  isTotal?: true;
  read: () => Readout | Promise<Readout>;
}

type Readout = number | [labels: Record<string, string>, value: number][] | undefined;
type Note = (instruments: Instruments) => void;

/** What `/metrics` serves. Notes wait until there are many or one is asked for, so a start does not load prom-client. */
export class Metrics {
  readonly #readings: Reading[] = [];
  #waiting: Note[] = [];
  #instruments: Instruments | undefined;

  async #load(): Promise<Instruments> {
    const { Instruments } = await import("./instruments.ts");
    const instruments = (this.#instruments ??= new Instruments());
    for (const note of this.#waiting) note(instruments);
    this.#waiting = [];
    return instruments;
  }

  #note(note: Note): void {
    if (this.#instruments) note(this.#instruments);
    else if (this.#waiting.push(note) === MOST_WAITING) void this.#load();
  }

  /** Before the first scrape. */
  watch(...readings: Reading[]): void {
    this.#readings.push(...readings);
  }

  readonly noteRequest = ({ kind, response, grant, scope, startedAt, isEndless }: Flight): void => {
    // 499 is nginx's word for a caller that left first.
    const status = response.headersSent ? response.statusCode : 499;
    const ms = isEndless ? undefined : performance.now() - startedAt;
    this.#note((all) => all.request({ kind, status, ms, scope, token: grant?.name }));
  };

  readonly noteModelCall = (record: UsageRecord) => this.#note((all) => all.modelCall(record));
  readonly noteSpan = (span: SpanRecord) => this.#note((all) => all.span(span));
  readonly noteTurn = (provider: string, ms: number, isRefused: boolean) =>
    this.#note((all) => all.turn(provider, ms, isRefused));
  readonly noteBreaker = (provider: string, model: string, openForMs: number) => {
    const until = performance.now() + openForMs;
    this.#note((all) => all.breaker(provider, model, until));
  };

  async send(response: ServerResponse): Promise<void> {
    const { type, text } = await (await this.#load()).scrape(this.#readings);
    response.writeHead(200, { "content-type": type, "cache-control": "no-store" }).end(text);
  }
}
