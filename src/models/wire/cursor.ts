import { LoadoutError } from "../../system/errors.ts";
import { isTooDeep, LIMITS } from "../../system/limits.ts";
import { type Fields, isFields, jsonIn } from "../../system/values.ts";

/** A place in parsed JSON, which can name itself when its value is wrong. `null` counts as absent. */
export class Cursor {
  readonly value: unknown;
  private readonly parent: Cursor | undefined;
  private readonly key: string | number | undefined;

  constructor(value: unknown, parent?: Cursor, key?: string | number) {
    this.value = value ?? undefined;
    this.parent = parent;
    this.key = key;
  }

  get isGiven(): boolean {
    return this.value !== undefined;
  }

  private get path(): string {
    if (!this.parent) return "";
    const above = this.parent.path;
    return typeof this.key === "number" ? `${above}[${this.key}]` : `${above}${above && "."}${this.key}`;
  }

  refuse(why: string, hint?: string): never {
    throw new LoadoutError("invalid", `${this.path || "the body"} ${why}`, { hint });
  }

  /** Anything below an absent value is absent. */
  at(key: string): Cursor {
    return new Cursor(this.value === undefined ? undefined : this.fields()[key], this, key);
  }

  fields(): Fields {
    return isFields(this.value) ? this.value : this.refuse("must be an object");
  }

  text(): string {
    return typeof this.value === "string" ? this.value : this.refuse("must be a string");
  }

  list(): Cursor[] {
    if (!Array.isArray(this.value)) this.refuse("must be a list");
    return this.value.map((item, index) => new Cursor(item, this, index));
  }

  oneOf<T extends string>(choices: readonly T[]): T {
    return choices.includes(this.value as T) ? (this.value as T) : this.refuse(`must be one of ${choices.join(", ")}`);
  }

  maybeFields(): Fields | undefined {
    return this.value === undefined ? undefined : this.fields();
  }

  maybeText(): string | undefined {
    return this.value === undefined ? undefined : this.text();
  }

  /** Some servers number their replies and calls. */
  maybeId(): string | undefined {
    return typeof this.value === "number" ? String(this.value) : this.maybeText();
  }

  maybeList(): Cursor[] {
    return this.value === undefined ? [] : this.list();
  }

  /** One string or a list of them. An empty list is absent. */
  maybeTexts(): string[] | undefined {
    const texts = typeof this.value === "string" ? [this.value] : this.maybeList().map((item) => item.text());
    return texts.length > 0 ? texts : undefined;
  }

  maybeNumber(): number | undefined {
    if (this.value === undefined || Number.isFinite(this.value)) return this.value as number | undefined;
    return this.refuse("must be a number");
  }

  maybeFlag(): boolean | undefined {
    if (this.value === undefined || typeof this.value === "boolean") return this.value;
    return this.refuse("must be true or false");
  }

  /** A count of tokens. One that is absent or senseless is 0, since it is no reason to lose a reply. */
  count(): number {
    return Number.isFinite(this.value) ? Math.max(0, this.value as number) : 0;
  }

  /** The value, once it is known to be shallow enough for `JSON.stringify` and for recursion. */
  shallow(): this {
    if (!isTooDeep(this.value)) return this;
    throw new LoadoutError("limit", `${this.path || "the body"} is nested more than ${LIMITS.valueDepth} levels deep`);
  }

  json(): string {
    return JSON.stringify(this.shallow().value ?? {});
  }
}

export function requestCursor(body: unknown): Cursor {
  const root = new Cursor(body).shallow();
  root.fields();
  return root;
}

/** Servers that apply a chat template parse a call's arguments, so one broken call would fail every later turn. */
export const soundArguments = (input: string) => (objectIn(input) ? input : "{}");

/** The object that a text holds, if it is one and within the limit of nesting. */
export function objectIn(text: string): Fields | undefined {
  const value = jsonIn(text);
  return isFields(value) && !isTooDeep(value) ? value : undefined;
}
