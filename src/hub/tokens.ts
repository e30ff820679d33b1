import { fieldName, mapStrings, stringAt, type StringPath } from "./references.ts";

// Finds credentials that were typed out in full: by their shape, or by the name that they stand under.

const SHAPES = [
  /gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{20,}|glpat-[\w-]{16,}/,
  /sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|xox[a-z]-[\w%-]{10,}/,
  /AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{24,}|(?:ntn|sbp|lin_api|figd)_[\w-]{24,}/,
  /ldt_[\w-]{43,}/,
  /eyJ[\w-]{8,4000}\.[\w-]{8,8000}\.[\w-]{8,}/,
];
const SHAPED = new RegExp(String.raw`(?<![\w-])(${SHAPES.map(({ source }) => source).join("|")})`, "g");
/** A password may itself hold `@` or `/`, but what starts like a port is none. Some services take a key as the user. */
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,200}:)(?!\d+\/)[^\s"']{1,500}(?=@)|(?<=:\/\/)\w{20,500}(?=@)/g;
/** Webhooks and hosted servers put the key in the address. */
const PATH_SEGMENT = /(?<=:\/\/[^\s"']{1,300}\/)[\w=-]{24,2000}(?=[/?\s"']|$)/g;
const WITH_DEFAULT = /\$\{(\w{1,200}):-([^{}]{16,2000})\}/g;
const AFTER_SCHEME = /(?<=\b(?:Bearer|Basic) )([\w.~+/=-]{8,})/g;
/** What stands before a value in `NAME=value`, `--name value`, `?name=value`, `Name: value` and `"name": "value"`. */
const LABEL = /(?<![\w-])([\w-]{2,80})(?:(?:\\?["'])?[ \t]{0,8}[=:][ \t]{0,8}|(?<=--[\w-]{2,78})( ))(\\?["'])?/g;
const SCHEME = /^(?:Bearer|Basic|Token) +/i;
const BARE_VALUE = /[^\s"'&,;\\]*/y;
const QUOTED_VALUE = /[^\n"'\\]*/y;
/** As in "Basic authentication" or "pass --token followed by". */
const PLAIN_WORD = /^[A-Z]?[a-z]{1,15}\.?$/;
/** How much of a value decides whether it is a secret. */
const TELLING_LENGTH = 256;

const SECRET_WORD =
  /(?:token|secret|password|passwd|passphrase|apikey|accesskey|(?:^|_)(?:keys?|jwt|bearer|pat|pwd|pass|credentials?|auth|authorization|cookie))(?:_|$)/;
const ABOUT_A_SECRET =
  /^_*(?:no|skip|use|enable|disable)_|_(?:file|path|dir|url|uri|endpoint|id|name|type|mode|method|provider|header|var|env|limit|ttl|host|scopes?)$/;

function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").replaceAll("-", "_");
  return SECRET_WORD.test(words.toLowerCase()) && !ABOUT_A_SECRET.test(words.toLowerCase());
}

/** Capitals, small letters and digits, and no run of small letters long enough to be a word. */
const looksRandom = (value: string) =>
  [/[A-Z]/, /[a-z]/, /\d/].every((sort) => sort.test(value)) && !/(?:^|[/._-])[A-Z]?[a-z]{4,}[/._-]|\s/.test(value);

const isReference = (value: string) => /\$\{[^{}]{1,2000}\}|\{(?:env|file):|^\$[A-Z_][A-Z\d_]*$/.test(value);

/** Short values, switches, paths and addresses are settings, whatever they are called. */
function couldBeSecret(value: string, name: string): boolean {
  const shortest = /pass|pwd/i.test(name) ? 4 : 8;
  const isFlag = /^--?[a-z][a-z-]*(?:=|$)/.test(value);
  const isSetting = /^(?:(?:true|false|none|Bearer|Basic)$|[~.]{0,2}\/|[A-Z]:\\|\w+:\/\/)/i.test(value);
  const isBase64 = /^[A-Za-z0-9+/=]{32,}$/.test(value) && looksRandom(value);
  return value.length >= shortest && !isFlag && (!isSetting || isBase64) && !isReference(value);
}

interface Found {
  start: number;
  end: number;
  label?: string;
}

function endOf(run: RegExp, text: string, start: number): number {
  run.lastIndex = start;
  return start + (run.exec(text)?.[0].length ?? 0);
}

function* labelledTokens(text: string): Generator<Found> {
  // In `a=b=c=d` all values end at one place, which is looked for once.
  let bareEnd = 0;
  for (const { index, 0: whole, 1: label = "", 2: space, 3: quote } of text.matchAll(LABEL)) {
    if (!isSecretName(label)) continue;
    let start = index + whole.length;
    start += SCHEME.exec(text.slice(start, start + TELLING_LENGTH))?.[0].length ?? 0;
    if (!quote && start >= bareEnd) bareEnd = endOf(BARE_VALUE, text, start);
    const end = quote ? endOf(QUOTED_VALUE, text, start) : bareEnd;
    const head = text.slice(start, Math.min(end, start + TELLING_LENGTH));
    if (couldBeSecret(head, label) && !(space && PLAIN_WORD.test(head))) yield { start, end, label };
  }
}

function* tokensIn(text: string, name: string): Generator<Found> {
  const start = SCHEME.exec(text)?.[0].length ?? 0;
  if (isSecretName(name) && couldBeSecret(text.slice(start), name)) yield { start, end: text.length };
  // References do not nest, so one with a token for its default is taken whole.
  for (const { index, 0: whole, 1: label = "", 2: fallback = "" } of text.matchAll(WITH_DEFAULT)) {
    const isNamed = [name, label].some(isSecretName) && looksRandom(fallback);
    if (isNamed || fallback.search(SHAPED) >= 0) yield { start: index, end: index + whole.length, label };
  }
  yield* labelledTokens(text);
  for (const { index, 0: segment } of text.includes("://") ? text.matchAll(PATH_SEGMENT) : []) {
    if (looksRandom(segment)) yield { start: index, end: index + segment.length };
  }
  for (const pattern of [URL_PASSWORD, AFTER_SCHEME, SHAPED]) {
    for (const { index, 0: token } of text.matchAll(pattern)) {
      const isProse = pattern === AFTER_SCHEME && PLAIN_WORD.test(token);
      if (!isProse && !isReference(token)) yield { start: index, end: index + token.length };
    }
  }
}

/** `name` is the key or the flag that `text` is the value of. */
function replaceInText(text: string, name: string, replace: (token: string, label: string) => string): string {
  const references = text.matchAll(/\$\{[^{}]*\}/g);
  let reference = references.next().value;
  let result = "";
  let done = 0;
  for (const { start, end, label } of [...tokensIn(text, name)].sort((a, b) => a.start - b.start)) {
    while (reference && reference.index + reference[0].length <= start) reference = references.next().value;
    if (start < done || (reference && reference.index < start)) continue;
    result += text.slice(done, start) + replace(text.slice(start, end), label ?? name);
    done = end;
  }
  return result + text.slice(done);
}

/** Rebuilds a server's data with each literal token replaced. */
export function replaceTokens<T>(data: T, replace: (token: string, label: string, path: StringPath) => string): T {
  return mapStrings(data, (text, path) => {
    const key = path.at(-1);
    const previous = typeof key === "number" ? (stringAt(data, [...path.slice(0, -1), key - 1]) ?? "") : "";
    const name = typeof key === "string" ? key : /^--?[\w-]+$/.test(previous) ? previous : "";
    // These hold the names of variables, not values.
    if (path.some((part) => part === "env_vars" || part === "env_http_headers")) return text;
    return replaceInText(text, name, (token, label) => replace(token, label, path));
  });
}

export function literalTokens(data: unknown): string[] {
  const tokens: string[] = [];
  replaceTokens(data, (token) => (tokens.push(token), token));
  return tokens;
}

/** Where in a server's data the literal tokens are, as `env.API_KEY`, but for those that are `allowed`. */
export function tokenFields(data: unknown, allowed: string[] = []): string[] {
  const fields = new Set<string>();
  replaceTokens(data, (token, _label, path) => {
    if (!allowed.includes(token)) fields.add(fieldName(path));
    return token;
  });
  return [...fields];
}

/** The secret itself, where the token is a whole reference with that secret as its default. */
export const secretIn = (token: string) => /^\$\{\w+:-([^{}]*)\}$/.exec(token)?.[1] ?? token;

/** Prose is full of examples, so only a token that is shaped like one and is no placeholder counts. */
export const holdsToken = (text: string) =>
  [...text.matchAll(SHAPED)].some(([token]) => /\d/.test(token) && !/xxxx|example|0000|1234/i.test(token));

export const STORE_IT = "Store it with `loadout secret set NAME`, and write ${secret:NAME} here.";

export const MASK = "********";
export const maskData = <T>(data: T): T => replaceTokens(data, () => MASK);
/** For showing what will run: a "token" that could be code is not hidden. */
export const maskPlainTokens = <T>(data: T): T =>
  replaceTokens(data, (token) => (/[\s;|&<>`]|\$\(/.test(token) && !token.startsWith("-----BEGIN") ? token : MASK));
export const maskText = (text: string) => text.replace(/.+/g, (line) => replaceInText(line, "", () => MASK));

export function tokensInText(text: string): string[] {
  const tokens: string[] = [];
  for (const [line] of text.matchAll(/.+/g)) replaceInText(line, "", (token) => (tokens.push(token), token));
  return tokens;
}
