import type { IncomingMessage } from "node:http";
import { LoadoutError } from "../../system/errors.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { type Fields } from "../../system/values.ts";
import { decoded } from "../calling/encodings.ts";
import { outline, type Span } from "./outline.ts";
import { parsedValue } from "./repeated.ts";

const BOM = Buffer.from("\ufeff");

const tooLarge = (mostBytes: number) =>
  new LoadoutError("limit", `the request is larger than ${inMegabytes(mostBytes)}, the daemon's limit`);
const notJson = () => new LoadoutError("invalid", "the request's body is not a JSON object");

/** The limit holds after any decompression. */
function readChunks(request: IncomingMessage, mostBytes: number): Promise<Buffer[]> {
  return new Promise((done, fail) => {
    if (Number(request.headers["content-length"]) > mostBytes) throw tooLarge(mostBytes);
    const body = decoded(request);
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (error: LoadoutError) => {
      chunks.length = 0;
      if (body !== request) body.destroy();
      // A client may read no answer until it has sent everything.
      request.unpipe().removeAllListeners("data").resume();
      fail(error);
    };
    const broken = () => refuse(new LoadoutError("invalid", "the request's body is cut short, or wrongly compressed"));
    request.on("error", broken);
    if (body !== request) body.on("error", broken);
    body.on("data", (chunk: Buffer) => {
      if ((size += chunk.length) > mostBytes) refuse(tooLarge(mostBytes));
      else chunks.push(chunk);
    });
    body.on("end", () => done(chunks));
  });
}

/** The list is emptied, since the request's listeners keep it for as long as the reply lasts. */
export const readBody = async (request: IncomingMessage, mostBytes = LIMITS.modelMessageBytes) =>
  Buffer.concat((await readChunks(request, mostBytes)).splice(0));

/** A request's JSON, which is parsed only when more than its top-level values are needed. */
export class RequestBody {
  bytes: Buffer;
  readonly #spans: Map<string, Span>;

  constructor(bytes: Buffer) {
    this.bytes = bytes[0] === BOM[0] && BOM.equals(bytes.subarray(0, 3)) ? bytes.subarray(3) : bytes;
    const spans = outline(this.bytes);
    if (!spans) throw notJson();
    this.#spans = spans;
  }

  /** Frees the bytes, which nothing may need any more. */
  release(): void {
    this.bytes = Buffer.alloc(0);
    this.#spans.clear();
  }

  /** Value by value, for the reason that `jsonPieces` gives. */
  parse(): Fields {
    const entries = [...this.#spans.keys()].map((key) => [key, this.valueOf(key)] as const);
    if (entries.some(([, value]) => value === undefined)) throw notJson();
    return Object.fromEntries(entries);
  }

  valueOf(key: string): unknown {
    const span = this.#spans.get(key);
    return span && parsedValue(key, this.bytes.subarray(...span));
  }

  /** The same bytes, but for the top-level `model`. */
  withModel(model: string): (string | Buffer)[] {
    const span = this.#spans.get("model");
    if (!span) return [JSON.stringify({ model, ...this.parse() })];
    return [this.bytes.subarray(0, span[0]), JSON.stringify(model), this.bytes.subarray(span[1])];
  }
}
