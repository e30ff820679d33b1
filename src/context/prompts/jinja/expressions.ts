import { didYouMean } from "../../../hub/schema.ts";
import { FILTERS, NATIVE_FILTERS, TESTS } from "./filters.ts";
import { METHODS } from "./methods.ts";
import type { Outline } from "./outline.ts";
import { asciiName, syntaxError, type Tag } from "./tokens.ts";

const CONSTANT = /^(?:[tT]rue|[fF]alse|[nN]one)$/;
const GLOBALS = ["range", "dict", "namespace", "cycler", "joiner", "self"];
const FILTER_NAMES = [...Object.keys(FILTERS), ...NATIVE_FILTERS].sort();
/** These go through a map's keys. */
const ITERATING = ["list", "first", "last", "map", "select", "reject", "reverse", "batch", "slice"];
const MEASURING = ["length", "count", "sum", "min", "max", "wordcount"];
const CHANGING = ["append", "extend", "insert", "update", "pop", "remove", "setdefault"];
const MOST_DEPTH = 30;
const LONGEST_REPEATED = 400;

/** With no `{`, so that nothing in it can pass for a mark of `translate.ts`. */
export const quoted = (text: string) => JSON.stringify(text).replaceAll("{", "\\u007b");

/** Whether code may be evaluated twice. Only a call has a bracket right after a value: a filter's follows a space. */
const isRepeatable = (code: string) => code.length < LONGEST_REPEATED && !/[\w\])]\(/.test(code);

/** A value that passes through JavaScript loses the difference between 2.0 and 2, and between undefined and none. */
const asText = (code: string) =>
  isRepeatable(code)
    ? `((${code})|string if (${code}) is not float and (${code}) is defined else (${code} ~ ""))`
    : `(${code})|string`;

export const inOrder = (code: string) =>
  isRepeatable(code) ? `((${code})|__keys if (${code}) is mapping else (${code}))` : code;

/** MiniJinja's `default` takes none for no argument. */
const defaulted = (code: string, otherwise: string) =>
  isRepeatable(code) ? `((${code}) if (${code}) is defined else ${otherwise})` : `(${code}|default (${otherwise}))`;

interface Argument {
  key?: string;
  code: string;
}

const written = (list: Argument[]) =>
  list.map(({ key, code }) => (key ? `${asciiName(key)}=${code}` : code)).join(", ");

/** Reads Jinja2's expressions, and writes each as MiniJinja must have it to give the same value. */
export class Expressions {
  readonly #tag: Tag;
  readonly #outline: Outline;
  #depth = 0;

  constructor(tag: Tag, outline: Outline) {
    this.#tag = tag;
    this.#outline = outline;
  }

  /** One expression, or several with commas between them. */
  tuple(one = () => this.any()): string {
    const items = [one()];
    if (!this.#tag.sees(",")) return items[0]!;
    while (this.#tag.take(",") && this.#tag.next && !this.#tag.sees(")")) items.push(one());
    return `[${items.join(", ")}]`;
  }

  any(): string {
    return this.#nested(() => {
      let code = this.unconditional();
      while (this.#tag.take("if"))
        code = `(${code} if ${this.unconditional()}${this.#tag.take("else") ? ` else ${this.any()}` : ""})`;
      return code;
    });
  }

  unconditional(): string {
    return this.#chain(["or"], () => this.#chain(["and"], () => this.#negation()));
  }

  /** Up to the closing sign, after the opening one. */
  listed<T>(closing: string, one: () => T): T[] {
    const items: T[] = [];
    while (!this.#tag.take(closing)) {
      items.push(one());
      if (!this.#tag.sees(closing) && !this.#tag.take(",")) this.#tag.fail(`"," or "${closing}"`);
    }
    return items;
  }

  /** Filters with no value before them, as in `{% filter %}`. */
  filters(): string {
    return this.#chain(["|"], () => `${this.#known("filter", FILTER_NAMES)} (${written(this.#arguments())})`);
  }

  #nested(read: () => string): string {
    if (++this.#depth > MOST_DEPTH) throw syntaxError(`this is nested more than ${MOST_DEPTH} deep`, this.#tag.line);
    const code = read();
    this.#depth -= 1;
    return code;
  }

  #chain(signs: string[], operand: () => string, join = (a: string, sign: string, b: string) => `${a} ${sign} ${b}`) {
    let code = operand();
    for (let sign; (sign = this.#tag.take(...signs));) code = join(code, sign, operand());
    return code;
  }

  #negation(): string {
    if (this.#tag.take("not")) return `not ${this.#nested(() => this.#negation())}`;
    const tag = this.#tag;
    const sum = () => this.#chain(["+", "-"], () => this.#concatenation());
    const nextSign = () =>
      tag.sees("not") && tag.sees("in", 1)
        ? `${tag.name()} ${tag.name()}`
        : tag.take("==", "!=", "<", "<=", ">", ">=", "in");
    const comparisons: string[] = [];
    let left = sum();
    for (let sign; (sign = nextSign());) comparisons.push(`${left} ${sign} ${(left = sum())}`);
    return comparisons.length > 0 ? `(${comparisons.join(" and ")})` : left;
  }

  #concatenation(): string {
    const product = () =>
      this.#chain(
        ["*", "/", "//", "%"],
        () => this.#chain(["**"], () => this.#filtered()),
        (a, sign, b) =>
          sign === "%" ? `(${a})|__modulo (${b})` : `${a} ${sign} (${b})${sign === "/" ? "|__divisor" : ""}`,
      );
    const parts = [product()];
    while (this.#tag.take("~")) parts.push(product());
    return parts.length > 1 ? parts.map(asText).join(" ~ ") : parts[0]!;
  }

  #signed(): string {
    const sign = this.#tag.take("-", "+");
    if (!sign) return this.#followed(this.#primary());
    return `(${sign === "-" ? "-" : ""}(${this.#nested(() => this.#signed())}))`;
  }

  #filtered(): string {
    const tag = this.#tag;
    const subject = tag.next?.text ?? "";
    const isCondition = !tag.isOutput && ["if", "elif"].includes(tag.tokens[0]!.text);
    for (let code = this.#signed(); ;) {
      if (tag.sees("|") && !isCondition && MEASURING.some((name) => tag.sees(name, 1)))
        this.#outline.measured.add(subject);
      if (tag.take("|")) code = this.#filter(code);
      else if (tag.take("is")) code = this.#test(code);
      else return code;
    }
  }

  #known(kind: string, names: string[]): string {
    const name = this.#tag.name();
    if (names.includes(name)) return name;
    throw syntaxError(`there is no ${kind} "${name}"`, this.#tag.line, didYouMean(name, names));
  }

  #filter(value: string): string {
    const name = this.#known("filter", FILTER_NAMES);
    const given = this.#arguments();
    if (name === "string") return asText(value);
    if (name === "default" || name === "d") {
      const at = (key: string, place: number) =>
        (given.find((one) => one.key === key) ?? given.filter((one) => !one.key)[place])?.code;
      const [otherwise = '""', ifFalse] = [at("default_value", 0), at("boolean", 1)];
      return ifFalse ? `${value}|default (${otherwise}, ${ifFalse})` : defaulted(value, otherwise);
    }
    if (name === "length" || name === "count") return `${defaulted(value, '""')}|length (${written(given)})`;
    // JavaScript can hand back only none, so an empty list stands for no result.
    if (name === "min" || name === "max") return `${value}|${name} (${written(given)})|first ()`;
    const code = `${ITERATING.includes(name) ? inOrder(value) : value}|${name} (${written(given)})`;
    if (name === "forceescape") return `${code}|safe`;
    if (["e", "escape"].includes(name) && isRepeatable(value))
      return `((${value}) if (${value}) is escaped else ${asText(value)}|forceescape|safe)`;
    if (name === "float") return `(${code} * 1.0)`;
    // The sum is a float if the value was one.
    return name === "round" && isRepeatable(value) ? `(${code} + (${value}) * 0)` : code;
  }

  #test(value: string): string {
    const tag = this.#tag;
    const [not = "", name] = [tag.take("not"), this.#known("test", TESTS)];
    if (name === "sequence") return `(${not} (${value})|__isSequence)`;
    const head = `${value} is ${not} ${name}`;
    const isOperand = tag.next && (tag.next.kind !== "sign" || tag.sees("[") || tag.sees("{"));
    const isBare = isOperand && !["else", "or", "and", "if", "is", "recursive"].some((word) => tag.sees(word));
    return `(${head} (${isBare ? this.#followed(this.#primary()) : written(this.#arguments())}))`;
  }

  #arguments(): Argument[] {
    const tag = this.#tag;
    if (!tag.take("(")) return [];
    return this.listed(")", () => {
      if (!tag.sees("=", 1)) return { code: (tag.take("*", "**") ?? "") + this.any() };
      const key = tag.name();
      tag.need("=");
      return { key, code: this.any() };
    });
  }

  #followed(start: string): string {
    const tag = this.#tag;
    for (let code = start; ;) {
      if (tag.take(".")) code = this.#attribute(code);
      else if (tag.take("[")) code = this.#subscript(code);
      else if (code === "dict" && tag.sees("(")) code += `(${written(this.#noted(this.#arguments()))})`;
      else if (code === "cycler" && tag.sees("(")) code += `([${written(this.#arguments())}])`;
      else if (tag.sees("(")) code += `(${written(this.#arguments())})`;
      else return code;
    }
  }

  #noted(given: Argument[]): Argument[] {
    const keys = given.flatMap(({ key }) => key ?? []);
    const foreign = keys.find((key) => asciiName(key) !== key);
    if (foreign) throw syntaxError(`dict() cannot take ${foreign}`, this.#tag.line, `Write {"${foreign}": VALUE}.`);
    this.#outline.keyOrders.push(keys);
    return given;
  }

  /** MiniJinja finds nothing in a slice that starts before the beginning, as `[-10:]` of a shorter list does. */
  #subscript(value: string): string {
    const tag = this.#tag;
    const bounds: string[] = [];
    do bounds.push(tag.sees(":") || (bounds.length > 0 && tag.sees("]")) ? "" : this.any());
    while (bounds.length < 3 && tag.take(":"));
    tag.need("]");
    if (bounds.length === 1 || bounds.every((bound) => /^(?:\(\d+\))?$/.test(bound)))
      return `${value}[${bounds.join(":")}]`;
    return `(${value}|__slice (${bounds.map((bound) => bound || "none").join(", ")}))`;
  }

  #attribute(value: string): string {
    const index = this.#tag.takeKind("number");
    if (index) return `${value}[${index}]`;
    const name = this.#tag.name();
    // Data has such a key as it is written, and a namespace or a module as MiniJinja names it.
    if (asciiName(name) !== name && !this.#tag.sees("("))
      return defaulted(`${value}[${quoted(name)}]`, `${value}.${asciiName(name)}`);
    if (!this.#tag.sees("(") || value === "self" || this.#outline.modules.has(value))
      return `${value}.${asciiName(name)}`;
    if (name === "get") {
      const [key = this.#tag.fail("a key"), otherwise] = this.#arguments().map(({ code }) => code);
      return defaulted(`${value}[${key}]`, otherwise ?? "none");
    }
    if (CHANGING.includes(name)) {
      const hint = "Use a namespace: {% set ns = namespace(all=[]) %}, and then {% set ns.all = ns.all + [item] %}.";
      throw syntaxError(`a template cannot change a list or a map, as ${name}() would`, this.#tag.line, hint);
    }
    return Object.hasOwn(METHODS, name) ? `(${value}|__${name} (${written(this.#arguments())}))` : `${value}.${name}`;
  }

  #primary(): string {
    const tag = this.#tag;
    if (tag.take("(")) return tag.take(")") ? "[]" : `(${this.tuple()}${tag.need(")")}`;
    if (tag.take("[")) return `[${this.listed("]", () => this.any()).join(", ")}]`;
    if (tag.take("{")) return this.#map();
    if (tag.next?.kind === "name") return this.#variable(tag.next.line);
    const texts: string[] = [];
    for (let text; (text = tag.takeKind("string")) !== undefined;) texts.push(text);
    return texts.length > 0 ? quoted(texts.join("")) : `(${tag.takeKind("number") ?? tag.fail("a value")})`;
  }

  #map(): string {
    const keys: string[] = [];
    const entries = this.listed("}", () => {
      keys.push(this.#tag.next?.text ?? "");
      return `${this.any()}${this.#tag.need(":")} ${this.any()}`;
    });
    this.#outline.keyOrders.push(keys);
    return `{ ${entries.join(", ")} }`;
  }

  #variable(line: number): string {
    const tag = this.#tag;
    const name = tag.name();
    const isTested =
      tag.sees("is") && ["defined", "undefined"].some((test) => tag.sees(test, tag.sees("not", 1) ? 2 : 1));
    const isGuarded = isTested || (tag.sees("|") && (tag.sees("default", 1) || tag.sees("d", 1)));
    const isGlobal = GLOBALS.includes(name) && tag.sees(name === "self" ? "." : "(");
    if (!CONSTANT.test(name) && !isGlobal) this.#outline.read(name, line, isGuarded);
    return asciiName(name);
  }
}
