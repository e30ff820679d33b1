import type { ClientRequest, IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import { errorCode } from "../../system/errors.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { jsonIn, valueAt } from "../../system/values.ts";
import { classify, type Failure } from "../failure.ts";
import type { ModelEvent } from "../message.ts";
import type { ReplyReader } from "../wire/codec.ts";
import { CODECS } from "../wire/codecs.ts";
import type { Attempt, Outcome, Receiver } from "./attempt.ts";
import { decoded } from "./encodings.ts";
import type { Line } from "./line.ts";
import { echoMask, maskedBytes, maskedFailure } from "./masking.ts";
import type { Policy } from "./policy.ts";
import { startRequest } from "./send.ts";
import { gathering, opensStream, type Sink } from "./sinks.ts";
import { WholeEvents } from "./whole-events.ts";

const LONGEST_ERROR_BYTES = 256 * 1024;
/** A stream that says this much without any content that we know is passed on as it is. */
const MOST_HELD_BYTES = 4 * 1024 * 1024;
/** What an event takes in memory beside its text, so that empty ones add up too. */
const EVENT_BYTES = 32;

const transient = (message: string, status = 502): Failure => ({ kind: "transient", status, message });
const TOO_LONG = transient(`sent a reply of over ${inMegabytes(LIMITS.modelMessageBytes)}`);

/** One attempt: a request to one target, and the reading of its reply. */
class Exchange {
  readonly #line: Line;
  readonly #receiver: Receiver;
  readonly #policy: Policy;
  readonly #signal: AbortSignal;
  readonly #done: (outcome: Outcome) => void;
  readonly #request: ClientRequest;
  readonly #reader: ReplyReader;
  readonly #withoutEchoes: (bytes: Buffer) => Buffer;
  readonly #silenceMs: number;
  readonly #outcome: Outcome = {};
  #timer: NodeJS.Timeout;
  #response!: IncomingMessage;
  #isStream = false;
  #readOn = () => {};
  /** The receiver is behind. */
  #isWaiting = false;
  #events: ModelEvent[] = [];
  #held: Buffer[] = [];
  #heldBytes = 0;
  /** A caller may gather a stream, and some formats repeat all of it at the end. */
  #contentBytes = 0;
  #hasContent = false;
  #hasEnded = false;
  #isOver = false;

  constructor({ line, outgoing, receiver, policy, signal }: Attempt, done: (outcome: Outcome) => void) {
    this.#line = line;
    this.#receiver = receiver;
    this.#policy = policy;
    this.#signal = signal;
    this.#done = done;
    this.#withoutEchoes = echoMask(line.endpoint, outgoing.body);
    this.#reader = CODECS[line.format].replyReader(line, (event) => this.#note(event), outgoing.request);
    this.#request = startRequest(line.env, line.endpoint, outgoing)
      .on("error", (error) => this.#broke(error))
      .on("response", (response) => this.#guarded(() => this.#read(response)));
    this.#silenceMs = line.provider.connection.timeout ?? policy.silenceMs;
    this.#timer = setTimeout(() => this.#timedOut(), this.#silenceMs);
    if (!this.#request.reusedSocket) this.#limitConnecting();
    signal.addEventListener("abort", this.#cancel);
  }

  #limitConnecting(): void {
    const { connectMs } = this.#policy;
    const timer = setTimeout(() => this.#fail(transient(`took no connection in ${connectMs} ms`, 504)), connectMs);
    const clear = () => clearTimeout(timer);
    this.#request.once("close", clear);
    this.#request.once("socket", (socket) => (socket.connecting ? socket.once("connect", clear) : clear()));
  }

  readonly #cancel = () => {
    // Clients hang up as soon as they have the closing event. The connection is worth keeping then.
    if (this.#hasEnded) return this.#resume();
    this.#outcome.isCancelled = true;
    this.#finish();
  };

  #timedOut(): void {
    if (this.#isWaiting) this.#timer.refresh();
    else this.#fail(transient(`sent no content for ${this.#silenceMs} ms`, 504));
  }

  #broke(error: Error): void {
    const what = this.#response ? "broke off its reply" : "could not be reached";
    this.#fail(transient(`${what} (${errorCode(error) ?? error.message})`));
  }

  /** What is thrown in a stream's listener would leave the caller waiting. */
  #guarded(work: () => void): void {
    try {
      if (!this.#isOver) work();
    } catch (error) {
      this.#fail(transient(`sent a reply that cannot be read (${String(error)})`));
    }
  }

  #note(event: ModelEvent): void {
    if (this.#hasEnded || this.#outcome.failure) return;
    if (event.type === "error") {
      const failure = (this.#outcome.failure = maskedFailure(event.failure, this.#line.endpoint));
      event = { type: "error", failure: { ...failure, message: `${this.#line.origin}: ${failure.message}` } };
    } else if (event.type === "end") {
      this.#hasEnded = true;
      this.#outcome.usage = event.usage;
    }
    this.#hasContent ||= event.type !== "start" && event.type !== "error";
    this.#contentBytes += EVENT_BYTES + ("delta" in event ? event.delta.length : 0);
    this.#events.push(event);
  }

  #read(response: IncomingMessage): void {
    this.#response = response;
    const status = response.statusCode!;
    const body = decoded(response.on("error", (error) => this.#broke(error)));
    if (body !== response) body.on("error", (error) => this.#broke(error));
    let sink = status >= 300 ? gathering(LONGEST_ERROR_BYTES, (bytes) => this.#refused(status, bytes)) : undefined;
    // Unlike a listener for `data`, this gets all that one packet held at once, and so writes once.
    this.#readOn = () => {
      while (!this.#isWaiting) {
        const chunk = body.read() as Buffer | null;
        if (!chunk) return;
        this.#guarded(() => (sink ??= this.#sinkFor(chunk))?.take(chunk));
      }
    };
    body.on("readable", this.#readOn);
    body.on("end", () => this.#guarded(() => (sink ? sink.end() : this.#fail(transient("sent an empty reply")))));
  }

  #sinkFor(chunk: Buffer): Sink | undefined {
    const isStream = opensStream(chunk, this.#response.headers["content-type"]);
    if (isStream === undefined) return undefined;
    this.#isStream = isStream;
    if (isStream) return this.#streaming();
    return gathering(LIMITS.modelMessageBytes, (bytes, isWhole) => {
      if (isWhole) this.#readWhole(this.#withoutEchoes(bytes));
      else this.#fail(TOO_LONG);
    });
  }

  #readWhole(bytes: Buffer): void {
    const reply = jsonIn(bytes.toString());
    if (reply === undefined) return this.#fail(transient("sent a reply that is not JSON; check its base_url"));
    this.#reader.whole(reply);
    if (!this.#outcome.failure) this.#pass(bytes);
    this.#finish();
  }

  #refused(status: number, bytes: Buffer): void {
    const { headers } = this.#response;
    if (status < 400) {
      const message = `redirects to ${headers.location?.split("?")[0] ?? "nowhere"}, where its key is not sent; correct its base_url`;
      return this.#fail({ kind: "unknown-model", status: 502, message });
    }
    const body = maskedBytes(bytes, this.#line.endpoint);
    this.#outcome.refusal = { status, headers, body };
    this.#fail(classify(status, jsonIn(body.toString()) ?? body.toString(), headers));
  }

  #streaming(): Sink {
    const whole = new WholeEvents();
    const parser = createParser({ onEvent: ({ data }) => this.#reader.event(data) });
    const take = (chunk: Buffer) => {
      // Before the first content, a keep-alive comment is no sign of life.
      if (this.#hasContent && !this.#hasEnded) this.#timer.refresh();
      const events = whole.add(chunk);
      if (whole.heldBytes > LIMITS.modelMessageBytes)
        return this.#fail(transient(`sent an event of over ${inMegabytes(LIMITS.modelMessageBytes)}`));
      if (!events) return;
      const bytes = this.#withoutEchoes(events);
      const hadEnded = this.#hasEnded;
      const counted = this.#contentBytes;
      parser.feed(bytes.toString());
      // A reader holds back some parts, such as a signature, until they are whole.
      if (this.#contentBytes === counted) this.#contentBytes += bytes.length;
      this.#pass(bytes);
      if (this.#outcome.failure) this.#finish();
      else if (this.#contentBytes > LIMITS.modelMessageBytes) this.#fail(TOO_LONG);
      else if (this.#hasEnded && !hadEnded && !this.#response.complete) this.#linger();
    };
    const end = () => {
      const rest = this.#withoutEchoes(whole.rest());
      // Gemini ends a failing stream with bare JSON.
      const bare = rest.length > 0 ? jsonIn(rest.toString()) : undefined;
      if (valueAt(bare, ["error"])) return this.#fail(classify(200, bare));
      parser.feed(`${rest.toString()}\n\n`);
      this.#reader.close();
      this.#pass(this.#outcome.failure ? undefined : rest);
      this.#finish();
    };
    return { take, end };
  }

  #linger(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#finish(), this.#policy.lingerMs);
  }

  /** Holds everything back until the first content, since until then another attempt can take over. */
  #pass(fresh: Buffer | undefined): void {
    const outcome = this.#outcome;
    let bytes = fresh;
    if (outcome.begunAt === undefined) {
      if (!bytes || (outcome.failure && !this.#hasContent)) return;
      this.#held.push(bytes);
      if (!this.#hasContent && (this.#heldBytes += bytes.length) < MOST_HELD_BYTES) return;
      if (this.#held.length > 1) bytes = Buffer.concat(this.#held);
      this.#held = [];
      this.#hasContent = true;
      this.#timer.refresh();
      outcome.begunAt = performance.now();
      this.#receiver.begin(this.#line, this.#response.headers, this.#isStream);
    }
    const events = this.#events;
    this.#events = [];
    const full = this.#receiver.take(
      events,
      bytes && outcome.failure ? maskedBytes(bytes, this.#line.endpoint) : bytes,
    );
    if (!full) return;
    this.#isWaiting = true;
    full.then(this.#resume, this.#resume);
  }

  readonly #resume = () => {
    this.#isWaiting = false;
    if (!this.#isOver) this.#timer.refresh();
    this.#readOn();
  };

  #fail(failure: Failure): void {
    if (this.#isOver) return;
    if (!this.#hasEnded) {
      this.#note({ type: "error", failure });
      this.#pass(undefined);
    }
    this.#finish();
  }

  #finish(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearTimeout(this.#timer);
    this.#signal.removeEventListener("abort", this.#cancel);
    // The rest of a reply that has come whole is read and dropped, which frees its connection for the next request.
    if (this.#response?.complete) this.#resume();
    else this.#request.destroy();
    this.#done(this.#outcome);
  }
}

export const exchange = (attempt: Attempt) => new Promise<Outcome>((done) => void new Exchange(attempt, done));
