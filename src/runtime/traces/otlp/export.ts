import type { Host } from "../../../system/host.ts";
import type { SpanRecord } from "../../../system/trace.ts";
import type { Sender } from "./sender.ts";
import { otlpSettings } from "./settings.ts";

/** Sends spans to an OTLP collector, if the environment names one. The SDK is loaded by the first span. */
export class TraceExport {
  /** Why spans do not arrive. No call fails for that. */
  #fault: string | undefined;
  #log: (line: string) => void = () => {};
  readonly #settings;
  #sender: Promise<Sender> | undefined;

  constructor(host: Host) {
    const settings = otlpSettings(host);
    if (typeof settings === "string") this.#fault = settings;
    else this.#settings = settings;
  }

  get isOn(): boolean {
    return this.#settings !== undefined;
  }

  /** Says where traces go, and later when they stop arriving and when they do again. */
  reportTo(log: (line: string) => void): void {
    this.#log = log;
    if (this.isOn) log(`it sends traces to ${this.#collector}`);
    else if (this.#fault) log(`no traces are sent: ${this.#fault}`);
  }

  /** Without its path or a password. */
  get #collector(): string | undefined {
    return this.#settings && new URL(this.#settings.url).origin;
  }

  readonly #onResult = (fault: string | undefined) => {
    if (fault && !this.#fault) this.#log(`traces do not reach ${this.#collector}, and are dropped meanwhile: ${fault}`);
    if (!fault && this.#fault) this.#log(`traces reach ${this.#collector} again`);
    this.#fault = fault;
  };

  add(span: SpanRecord): void {
    const settings = this.#settings;
    if (!settings) return;
    this.#sender ??= import("./sender.ts").then(({ Sender }) => new Sender(settings, this.#onResult));
    this.#sender.then((sender) => sender.add(span)).catch((error: unknown) => this.#onResult(String(error)));
  }

  /** It takes no longer than the timeout of one export. */
  async flush(): Promise<void> {
    await this.#sender?.then(
      (sender) => sender.flush(),
      () => {},
    );
  }
}
