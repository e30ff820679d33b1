/** All that a shell line does, as far as a rule can allow it. */
interface ShellParts {
  /** Each simple command as it was typed, with single spaces. */
  commands: string[];
  files: { access: "read" | "write"; path: string }[];
  /** The line without the text of its here-documents. */
  code: string;
}

const DEEPEST = 10;
/** Bash gives no other character a meaning of its own, or only one that stays inside the word. */
const PLAIN = /[^ \t\n;&|<>()`$'"\\]+/y;
const SINGLE_QUOTED = /'[^']*'/y;
const IN_QUOTES = /[^"`$\\]+/y;
const ESCAPED = /\\[^\n]/y;
/** Any other `${…}` can assign to a variable, or run what a variable holds. */
const VARIABLE = /\$(?:\{\w+\}|[\w?@*#$!-]|(?=[ \t\n/.,:=]|$))/y;
const SPACE = /(?:[ \t]|(?<=[ \t\n])\\\n)+/y;
const COMMENT = /#[^\n]*/y;
const DUPLICATION = /\d?[<>]&(?:\d|-)(?=[ \t\n;&|)]|$)/y;
const REDIRECTION = /(?:&>>?|\d?>[>|]?|\d?<)(?![<>&(])[ \t]*/y;
const HERE_DOCUMENT = /<<-?[ \t]*(?:'\w+'|"\w+"|\w+)(?=[ \t\n])/y;
const SEPARATOR = /&&|\|\||\|&|[;|&\n]/y;
/** A file's name that the shell will not change. */
const LITERAL = /^(?:[\p{L}\p{N}_./@%+,:-]+|'[^']+'|"[^"`$\\]+")$/u;

class Unclear extends Error {}

/** Reads the few forms whose meaning is certain, and gives up on any other. */
class Reader {
  readonly commands: string[] = [];
  readonly files: ShellParts["files"] = [];
  /** Where each here-document's text starts and ends. */
  readonly documents: [number, number][] = [];
  readonly #line: string;
  #at = 0;
  /** The operator of a here-document whose text starts with the next line. */
  #pending: string | undefined;

  constructor(line: string) {
    this.#line = line;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#line)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #skip(text: string): boolean {
    const isNext = this.#line.startsWith(text, this.#at);
    if (isNext) this.#at += text.length;
    return isNext;
  }

  /** Commands up to the end of the line or, inside brackets, to the closing one. */
  list(depth: number): void {
    if (depth > DEEPEST) throw new Unclear();
    let words: string[] = [];
    const endCommand = () => {
      if (words.length > 0) this.commands.push(words.join(" "));
      words = [];
    };
    this.#refusePending();
    while (depth > 0 ? !this.#skip(")") : this.#at < this.#line.length) {
      if (this.#take(SPACE) ?? this.#take(COMMENT) ?? this.#take(DUPLICATION)) continue;
      const operator = this.#pending === undefined && this.#take(HERE_DOCUMENT);
      const redirection = !operator && this.#take(REDIRECTION);
      if (operator) this.#pending = operator;
      else if (redirection) this.#file(redirection, this.#word(depth));
      else if (this.#take(SEPARATOR)) {
        endCommand();
        if (this.#line[this.#at - 1] === "\n") this.#document(depth);
      } else if (words.length === 0 && this.#take(/\((?!\()/y)) this.list(depth + 1);
      else words.push(this.#word(depth));
    }
    this.#refusePending();
    endCommand();
  }

  #refusePending(): void {
    if (this.#pending !== undefined) throw new Unclear();
  }

  /** Only one that is plain text, and whose end every bash finds in the same place. */
  #document(depth: number): void {
    if (this.#pending === undefined) return;
    const [, dash, quote, ending = ""] = /^<<(-?)\s*(['"]?)(\w+)/.exec(this.#pending)!;
    const start = this.#at;
    let brackets = 0;
    for (;;) {
      const typed = this.#take(/[^\n]*/y)!;
      const line = dash ? typed.replace(/^\t+/, "") : typed;
      const hasMore = this.#skip("\n");
      if (line === ending) break;
      if (!hasMore || (!quote && /[$`\\]/.test(line)) || (depth > 0 && line.startsWith(ending))) throw new Unclear();
      // Bash 3 counts the brackets in one that stands inside $(…).
      for (const bracket of depth > 0 ? (line.match(/[()]/g) ?? []) : [])
        if ((brackets += bracket === "(" ? 1 : -1) < 0) throw new Unclear();
    }
    this.documents.push([start, this.#at]);
    this.#pending = undefined;
  }

  #file(redirection: string, word: string): void {
    if (!LITERAL.test(word)) throw new Unclear();
    const path = word.replace(/^['"]|['"]$/g, "");
    // The shell takes a quoted tilde as a name, and `..` after a link from where the link leads.
    if (path.startsWith("~") || path.split("/").includes("..")) throw new Unclear();
    if (!/^\/dev\/(?:null|stdout|stderr)$/.test(path))
      this.files.push({ access: redirection.includes("<") ? "read" : "write", path });
  }

  #word(depth: number): string {
    const start = this.#at;
    while (this.#take(PLAIN) ?? this.#take(SINGLE_QUOTED) ?? (this.#quoted(depth) || this.#expansion(depth)));
    if (this.#at === start || !/^(?:[ \t\n;&|<>)]|$)/.test(this.#line.charAt(this.#at))) throw new Unclear();
    const word = this.#line.slice(start, this.#at);
    if (word.includes("\n")) this.#refusePending();
    return word;
  }

  #quoted(depth: number): boolean {
    if (!this.#skip('"')) return false;
    while (!this.#skip('"'))
      if (!(this.#take(IN_QUOTES) ?? this.#take(/\$(?=")/y) ?? this.#expansion(depth))) throw new Unclear();
    return true;
  }

  #expansion(depth: number): boolean {
    if (this.#take(ESCAPED) ?? this.#take(VARIABLE)) return true;
    if (!this.#take(/\$\((?!\()/y)) return false;
    this.list(depth + 1);
    return true;
  }
}

/** None for a line with anything else in it, such as backticks: only a rule for all of bash allows that. */
export function shellParts(line: string): ShellParts | undefined {
  const reader = new Reader(line);
  try {
    reader.list(0);
  } catch (error) {
    if (error instanceof Unclear) return undefined;
    throw error;
  }
  const { commands, files, documents } = reader;
  const code = [[0, 0], ...documents].map(([, end], at) => line.slice(end, documents[at]?.[0])).join("");
  const moves = commands.some((command) => /(?:^| )['"\\]?(?:cd|pushd|popd)\b/.test(command));
  return moves && files.some(({ path }) => !path.startsWith("/")) ? undefined : { commands, files, code };
}

/** The folder of a plain `cd`. */
export function folderOf(command: string): string | undefined {
  const word = /^cd (\S.*)$/.exec(command)?.[1] ?? "";
  const path = word.replace(/^['"]|['"]$/g, "");
  return LITERAL.test(word) && !/^[-~+]/.test(path) && !path.split("/").includes("..") ? path : undefined;
}
