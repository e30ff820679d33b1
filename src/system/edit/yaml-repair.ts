import { applySplices, endsLine, matchAt, nextLine, skipSpaces, type Span, type Splice } from "./splice.ts";
import { syntaxErrorAt } from "./syntax.ts";

export interface Mended {
  /** Valid YAML, with luck, and of the same length as the original so that offsets hold for both. */
  text: string;
  /** The strings that placeholders in `text` stand for, by offset. */
  strings: Map<number, string>;
  repairs: { offset: number; cause: string }[];
}

const QUOTED = /"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*'/y;
const DASHES = /(?:-(?:[ \t]+|(?=\r?\n|$)))*/y;
const KEY = /(?:"(?:[^"\\\n]|\\.)*"[ \t]*|'(?:[^'\n]|'')*'[ \t]*|[^\s"'[{#*@`|>](?:(?![ \t]#).)*?):(?=\s|$)/y;
const ANCHOR_OR_TAG = /(?:[&!]\S*[ \t]*)*/y;
const NOTHING_MORE = /[ \t]*(?:\r?\n|$)|[ \t]*(?<!\S)#/y;
const BLOCK_HEADER = /[|>][-+\d]{0,2}(?=[ \t]*(?:#|\r?\n|$))/y;
const MORE_WORDS = /[ \t]+\p{L}[\p{L}\p{N}]*(?:[ \t]|\r?\n|$|[.,;])/uy;
/** In a sentence that is not YAML anyway, "issue #12" is no comment. */
const SENTENCE_COMMENT = /[ \t]#(?!\S)/;
const COLON = /:(?:\s|$)/;

const lengthAt = (pattern: RegExp, text: string, offset: number) => matchAt(pattern, text, offset)?.length ?? 0;
const nothingMore = (text: string, offset: number) => matchAt(NOTHING_MORE, text, offset) !== undefined;
const indentFrom = (text: string, line: number) => text.slice(line, skipSpaces(text, line));

/** Masks the mistakes that people make when they type YAML and whose meaning is plain. Valid values stay as they are. */
export function mendYaml(text: string): Mended {
  const masks: Splice[] = [];
  const strings = new Map<number, string>();
  const repairs: Mended["repairs"] = [];
  const anchors = new Set(text.match(/(?<=(?:^|[\s[{,])&)[^\s,[\]{}]+/g));
  let firstTab: number | undefined;

  const untab = (line: number, indent: string) => {
    if (!indent.includes("\t")) return;
    firstTab ??= line;
    masks.push({ start: line, end: line + indent.length, text: " ".repeat(indent.length) });
  };
  const keepAsText = ({ start, end }: Span, cause: string) => {
    const source = text.slice(start, end);
    for (const { 0: word, index } of source.matchAll(/\S+/g)) {
      masks.push({ start: start + index, end: start + index + word.length, text: "x".repeat(word.length) });
    }
    strings.set(start, folded(source));
    repairs.push({ offset: start, cause });
  };
  const reservedStart = (value: string) =>
    /^[*@`]/.test(value) && !(value.startsWith("*") && anchors.has(value.slice(1)))
      ? `an unquoted value starts with "${value[0]}"`
      : undefined;

  /** Mends the value at `start`, whose lines are indented past `column`, and returns where it ends. */
  const mendValue = (start: number, column: number, hasKey: boolean): number => {
    if (/["']/.test(text.charAt(start))) {
      const closed = start + lengthAt(QUOTED, text, start);
      const isSentence =
        hasKey && closed > start && closed < nextLine(text, start) && matchAt(MORE_WORDS, text, closed);
      if (!isSentence) return closed;
      const end = plainEnd(text, closed, column, SENTENCE_COMMENT);
      keepAsText({ start, end }, "a value goes on after its closing quote");
      return end;
    }
    const isFlow = /[[{]/.test(text.charAt(start));
    const flow = isFlow ? scanFlow(text, start) : undefined;
    if (flow && nothingMore(text, flow.end) && !text.startsWith("{{", start)) {
      for (const item of flow.items) {
        const value = text.slice(item.start, item.end);
        const cause = reservedStart(value) ?? (/[[{]/.test(value) ? "an unquoted item holds brackets" : undefined);
        if (cause) keepAsText(item, cause);
      }
      return flow.end;
    }
    const end = plainEnd(text, start, column);
    // Brackets that stay open are beyond repair, and looking for their end from each later line would be quadratic.
    if (isFlow && (!flow || flow.end > end)) return text.length;
    const value = text.slice(start, end);
    let cause = reservedStart(value);
    if (isFlow && isBalanced(value)) cause = "an unquoted value starts with a bracket";
    if (!isFlow && COLON.test(value)) cause ??= 'an unquoted value holds ": "';
    // One word above a line that reads as a key is a slip in indentation, and no sentence.
    const hidesKey = /^[!-~]+(?<!:)[ \t]*\r?\n\s*[\w.-]+:(?:\s|$)/.test(value) || (!hasKey && COLON.test(value));
    if (!cause || hidesKey) return end;
    const whole = COLON.test(value) ? plainEnd(text, start, column, SENTENCE_COMMENT) : end;
    keepAsText({ start, end: whole }, cause);
    return whole;
  };

  let previousIndent = "";
  const checkIndent = (line: number, indent: string, other: string) => {
    if (indent.startsWith(other) || other.startsWith(indent)) return;
    throw syntaxErrorAt("tabs and spaces are mixed, so the indentation is unclear", text, line + indent.length);
  };
  let column = -1;
  for (let line = 0; line < text.length;) {
    const indent = indentFrom(text, line);
    const content = line + indent.length;
    if (nothingMore(text, content) || matchAt(/%|(?:---|\.\.\.)(?!\S)/y, text, line)) {
      line = nextLine(text, line);
      continue;
    }
    checkIndent(line, indent, previousIndent);
    untab(line, indent);

    const keyStart = content + lengthAt(DASHES, text, content);
    const keyLength = lengthAt(KEY, text, keyStart);
    // How a tab lines up with the key in `- key:` depends on the tab's width, so the dash counts as spaces.
    previousIndent = keyLength > 0 ? indent.padEnd(keyStart - line) : indent;
    if (keyLength > 0) column = keyStart - line;
    else if (keyStart > content) column = text.lastIndexOf("-", keyStart - 1) - line;
    let start = skipSpaces(text, keyStart + keyLength);
    start += lengthAt(ANCHOR_OR_TAG, text, start);

    line = nextLine(text, line);
    if (matchAt(BLOCK_HEADER, text, start)) {
      // Only the block's own indentation is turned into spaces: further tabs are part of its text.
      let margin: string | undefined;
      for (; line < text.length; line = nextLine(text, line)) {
        const own = indentFrom(text, line);
        if (!endsLine(text, line)) {
          if (own.length <= column) break;
          margin ??= own.search(/\t|$/) > column ? own.slice(0, own.search(/\t|$/)) : own;
          checkIndent(line, own, margin);
        }
        untab(line, own.slice(0, margin?.length));
      }
    } else if (!nothingMore(text, start)) {
      const end = mendValue(start, column, keyLength > 0);
      for (; line < end; line = nextLine(text, line)) {
        if (!endsLine(text, line)) checkIndent(line, indentFrom(text, line), indent);
        untab(line, indentFrom(text, line));
      }
    }
  }
  if (firstTab !== undefined) repairs.push({ offset: firstTab, cause: "lines are indented with tabs" });
  return { text: applySplices(text, masks), strings, repairs: repairs.sort((a, b) => a.offset - b.offset) };
}

/** Where an unquoted value ends: at a comment, or before a line that is not indented past `column`. */
function plainEnd(text: string, start: number, column: number, commentStart = /[ \t]#/): number {
  for (;;) {
    const rest = text.slice(start, nextLine(text, start));
    const comment = rest.search(commentStart);
    const end = start + (comment < 0 ? rest : rest.slice(0, comment)).trimEnd().length;
    let line = start + rest.length;
    while (endsLine(text, line)) line = nextLine(text, line);
    start = skipSpaces(text, line);
    if (comment >= 0 || start - line <= column || nothingMore(text, start)) return end;
  }
}

/** Joins lines as YAML does: a line break is a space, and each empty line is a line break. */
function folded(source: string): string {
  const lines = source.split("\n").map((line) => line.trim());
  return lines.join("\n").replace(/\n+/g, (breaks) => breaks.slice(1) || " ");
}

const isBalanced = (value: string) => value.split(/[[{]/).length === value.split(/[\]}]/).length;

/** The unquoted items of the `[…]` or `{…}` at `start`, and its end. Undefined when it never closes. */
function scanFlow(text: string, start: number): { items: Span[]; end: number } | undefined {
  const items: Span[] = [];
  let depth = 0;
  for (let at = start; at < text.length;) {
    const char = text.charAt(at);
    if ("[{".includes(char)) depth++;
    if ("]}".includes(char) && --depth === 0) return { items, end: at + 1 };
    const skipped = lengthAt(/[\s,:[\]{}]|#.*|[&!][^\s,[\]{}]*/y, text, at) || lengthAt(QUOTED, text, at);
    const end = skipped > 0 ? at + skipped : flowItemEnd(text, at);
    if (skipped === 0) items.push({ start: at, end });
    at = end;
  }
  return undefined;
}

/** Brackets that open within an item, as in `${VAR}` or `*.{a,b}`, belong to it. */
function flowItemEnd(text: string, start: number): number {
  let depth = 0;
  let end = start + 1;
  for (let at = end; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === "\n" || (depth === 0 && matchAt(/[,\]}]|:\s|(?<=\s)#/y, text, at))) break;
    if ("[{".includes(char)) depth++;
    if ("]}".includes(char)) depth--;
    if (/\S/.test(char)) end = at + 1;
  }
  return end;
}
