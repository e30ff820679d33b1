import { RunError } from "../../../system/run-errors.ts";
import { splitBom } from "../../../system/text.ts";

interface Token {
  kind: "name" | "number" | "string" | "sign";
  /** For a string, its value. */
  text: string;
  line: number;
}

export const syntaxError = (message: string, line: number, hint?: string) =>
  new RunError("TemplateError", message, { line, hint });

/** MiniJinja's names are of ASCII alone. */
export const asciiName = (name: string) => name.replace(/\W/gu, (letter) => `_u${letter.codePointAt(0)}_`);

/** The inside of one `{{ }}` or `{% %}`, read from left to right. */
export class Tag {
  readonly tokens: Token[] = [];
  readonly isOutput: boolean;
  readonly line: number;
  at = 0;

  constructor(isOutput: boolean, line: number) {
    this.isOutput = isOutput;
    this.line = line;
  }

  get next(): Token | undefined {
    return this.tokens[this.at];
  }

  sees(text: string, ahead = 0): boolean {
    const token = this.tokens[this.at + ahead];
    return token?.text === text && token.kind !== "string";
  }

  /** Takes the next token if it is one of these. */
  take(...texts: string[]): string | undefined {
    return texts.some((text) => this.sees(text)) ? this.tokens[this.at++]!.text : undefined;
  }

  takeKind(kind: Token["kind"]): string | undefined {
    return this.next?.kind === kind ? this.tokens[this.at++]!.text : undefined;
  }

  need(text: string): string {
    return this.take(text) ?? this.fail(`"${text}"`);
  }

  name(): string {
    return this.takeKind("name") ?? this.fail("a name");
  }

  fail(expected: string): never {
    const found = this.next ? `"${this.next.text.slice(0, 40)}"` : "the end of the tag";
    throw syntaxError(`expected ${expected}, but found ${found}`, this.next?.line ?? this.line);
  }
}

const PATTERNS: [Token["kind"], RegExp][] = [
  ["name", /[\p{L}_][\p{L}\p{M}\p{N}_]*/uy],
  ["number", /(?<=\.)\d+|0[xob][\da-f_]+|\d[\d_]*(?:\.\d[\d_]*)?(?:e[-+]?\d+)?/iy],
  ["string", /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'/sy],
  ["sign", /\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y],
];
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", f: "\f", b: "\b", v: "\v", "\n": "" };
const MOST_TOKENS = 200_000;
const AS_TEXT = "To keep such text as it is, put it between {% raw %} and {% endraw %}.";

const unquoted = (literal: string) =>
  literal
    .slice(1, -1)
    .replace(
      /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[ntrfbv\n\\'"])/g,
      (_, code: string) =>
        code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );

/** A template's text and tags, with whitespace control applied. As in Jinja2, one final newline is dropped. */
export function* piecesOf(written: string): Generator<string | Tag> {
  const source = splitBom(written)[1].replace(/\r\n?/g, "\n").replace(/\n$/, "");
  let [at, line, count] = [0, 1, 0];
  const moveTo = (end: number) => {
    for (; at < end; at += 1) if (source[at] === "\n") line += 1;
  };
  const pass = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(source);
    if (match) moveTo(pattern.lastIndex);
    return match;
  };
  const textBefore = (from: number, match: RegExpExecArray) =>
    match[1] === "-" ? source.slice(from, match.index).trimEnd() : source.slice(from, match.index);

  function readTag(tag: Tag): Tag {
    const end = tag.isOutput ? /-\}\}\s*|\}\}/y : /-%\}\s*|\+?%\}/y;
    for (let depth = 0; ;) {
      pass(/\s*/y);
      if (depth <= 0 && pass(end)) return tag;
      if (at === source.length) throw syntaxError("this tag is never closed", tag.line, AS_TEXT);
      if (++count > MOST_TOKENS) throw syntaxError(`its tags hold more than ${MOST_TOKENS} words and signs`, line);
      const from = { at, line };
      const [kind] = PATTERNS.find(([, pattern]) => pass(pattern)) ?? [];
      if (!kind) throw syntaxError(`unexpected ${JSON.stringify(source[at])} in a tag`, line, AS_TEXT);
      const text = source.slice(from.at, at);
      if (text === "{") depth += 1;
      if (text === "}") depth -= 1;
      tag.tokens.push({ kind, text: kind === "string" ? unquoted(text) : text, line: from.line });
    }
  }

  while (at < source.length) {
    const from = at;
    const opening = pass(/\{[{%#]([-+]?)/g);
    if (!opening) return yield source.slice(from);
    yield textBefore(from, opening);
    const [sign, opened] = [opening[0][1], line];
    if (sign === "#") {
      if (!pass(/-#\}\s*|#\}/g)) throw syntaxError("this comment is never closed", opened, AS_TEXT);
    } else if (sign === "%" && pass(/\s*raw\s*(?:-%\}\s*|%\})/y)) {
      const start = at;
      const closing = pass(/\{%([-+]?)\s*endraw\s*(?:-%\}\s*|\+?%\})/g);
      if (!closing) throw syntaxError("this raw has no endraw", opened);
      yield textBefore(start, closing);
    } else yield readTag(new Tag(sign === "{", line));
  }
}
