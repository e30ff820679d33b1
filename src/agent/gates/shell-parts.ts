/** All that a shell line does, as far as a rule can allow it. */
export interface ShellParts {
  /** Each simple command as it was typed, with single spaces. */
  commands: string[];
  files: { access: "read" | "write"; path: string }[];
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
const SEPARATOR = /&&|\|\||\|&|[;|&\n]/y;
/** A file's name that the shell will not change. */
const LITERAL = /^(?:[\p{L}\p{N}_./@%+,:-]+|'[^']+'|"[^"`$\\]+")$/u;

class Unclear extends Error {}

/** Reads the few forms whose meaning is certain, and gives up on any other. */
class Reader implements ShellParts {
  readonly commands: string[] = [];
  readonly files: ShellParts["files"] = [];
  readonly #line: string;
  #at = 0;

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
    while (depth > 0 ? !this.#skip(")") : this.#at < this.#line.length) {
      if (this.#take(SPACE) ?? this.#take(COMMENT) ?? this.#take(DUPLICATION)) continue;
      const redirection = this.#take(REDIRECTION);
      if (redirection) this.#file(redirection, this.#word(depth));
      else if (this.#take(SEPARATOR)) endCommand();
      else if (words.length === 0 && this.#take(/\((?!\()/y)) this.list(depth + 1);
      else words.push(this.#word(depth));
    }
    endCommand();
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
    return this.#line.slice(start, this.#at);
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

/** None for a line with anything else in it, such as a here-document or backticks: only a rule for all of bash allows that. */
export function shellParts(line: string): ShellParts | undefined {
  const reader = new Reader(line);
  try {
    reader.list(0);
  } catch (error) {
    if (error instanceof Unclear) return undefined;
    throw error;
  }
  const { commands, files } = reader;
  const moves = commands.some((command) => /(?:^| )['"\\]?(?:cd|pushd|popd)\b/.test(command));
  return moves && files.some(({ path }) => !path.startsWith("/")) ? undefined : { commands, files };
}
