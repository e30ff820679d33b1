import { MASK, maskText } from "../../hub/tokens.ts";
import { LOG_LEVELS, type LogLevel, type Span } from "../../system/trace.ts";
import { asMap, type Fields } from "../../system/values.ts";

const LONGEST_LINE = 4000;
const LINES_PER_CALL = 1000;
const FIELDS_PER_LINE = 20;
const LINES_KEPT = 8;
/** A shorter value would match ordinary words. */
const SHORTEST_SECRET = 8;

/** What a skill prints and logs, on its way to the span of its latest call. */
export class Output {
  readonly #secrets: string[];
  #span: Span | undefined;
  #count = 0;
  #rest = "";
  #lastLines: string[] = [];

  /** Any of the skill's variables may have come from a secret. */
  constructor(env: Record<string, string>) {
    const lines = Object.values(env).flatMap((value) => value.split(/\r?\n/));
    this.#secrets = lines.filter((line) => line.length >= SHORTEST_SECRET && !line.startsWith("/"));
  }

  /** It is cut after it is masked, so that no secret is cut in two. */
  mask(text: string): string {
    const start = text.slice(0, 2 * LONGEST_LINE);
    const masked = maskText(this.#secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), start));
    return masked.length > LONGEST_LINE ? `${masked.slice(0, LONGEST_LINE)}…` : masked;
  }

  begin(span: Span): void {
    // What a new process said as it started may be why its first call fails.
    if (this.#span) this.#lastLines = [];
    this.#span = span;
    this.#count = 0;
  }

  printed(text: string): void {
    const lines = (this.#rest + text).split("\n");
    this.#rest = lines.pop()!.slice(0, 2 * LONGEST_LINE);
    for (const line of lines) this.line(line);
  }

  /** Takes a line that has no end yet for whole. */
  flush(): void {
    if (this.#rest !== "") this.printed("\n");
  }

  line(text: string): void {
    if (text.trim() === "") return;
    // A stack trace would push the message out.
    if (
      !/^\s*(?:at |[\^~{}\]]+\s*$|Node\.js v)/.test(text) &&
      this.#lastLines.push(text.slice(0, 2 * LONGEST_LINE)) > LINES_KEPT
    )
      this.#lastLines.shift();
    this.#log("info", text.trimEnd(), { printed: true });
  }

  /** The params of a `log` notification. */
  logged(params: unknown): void {
    const { level, message, fields }: Fields = asMap(params);
    const known = LOG_LEVELS.find((name) => name === (level === "warn" ? "warning" : level));
    this.#log(known ?? "info", asText(message), asMap(fields));
  }

  lastWords(): string {
    this.flush();
    return this.#lastLines.map((line) => this.mask(line.trim()).slice(0, 500)).join("\n");
  }

  #log(level: LogLevel, message: string, fields: Fields): void {
    if (++this.#count === LINES_PER_CALL + 1)
      this.#span?.log("warning", `its output past ${LINES_PER_CALL} lines is left out`);
    if (this.#count > LINES_PER_CALL) return;
    const entries = Object.entries(fields).slice(0, FIELDS_PER_LINE);
    const masked = entries.map(([key, value]) => [key.slice(0, 100), this.#field(key, value)] as const);
    this.#span?.log(level, this.mask(message), masked.length > 0 ? Object.fromEntries(masked) : undefined);
  }

  /** Its name can be what marks a value as a key. */
  #field(key: string, value: unknown): unknown {
    if (typeof value === "number" || typeof value === "boolean") return value;
    return this.mask(`${key}=${asText(value)}`).slice(key.length + 1);
  }
}

const asText = (value: unknown) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
