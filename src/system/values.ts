import { isBottomless } from "./json-text.ts";

/** Plain data, as parsed from JSON, TOML or YAML. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** What is no map counts as an empty one. */
export const asMap = (value: unknown): Fields => (isFields(value) ? value : {});

/** Reads an own key only: names come from users' files, and `constructor` is a fine name for a server. */
export function valueAt(root: unknown, path: readonly string[]): unknown {
  let value = root;
  for (const key of path) value = isFields(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

export const entriesAt = (root: unknown, ...path: string[]) => Object.entries(asMap(valueAt(root, path)));

/** The same text for the same data, whatever the order of its keys. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (typeof value === "bigint" || typeof value === "number") return String(value);
  if (!isFields(value)) return JSON.stringify(value) ?? "undefined";
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)
    .join(",")}}`;
}

export const sameValue = (a: unknown, b: unknown) => a === b || canonical(a) === canonical(b);

/** For data from outside. `String` throws on a map with a key named `toString`. */
export const asText = (value: unknown): string =>
  Array.isArray(value) ? value.map(asText).join() : isFields(value) ? canonical(value) : String(value);

export function omit(fields: Fields, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));
}

export function pick(fields: Fields, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => keys.includes(key)));
}

/** Drops the keys that hold nothing, so that "absent" has one spelling. */
export function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

export function nonEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

export function mapValues<A, B>(fields: Record<string, A>, change: (value: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, change(value, key)]));
}

/** `push(...more)` overflows the stack on a long list. */
export function append<T>(list: T[], ...lists: Iterable<T>[]): void {
  for (const more of lists) for (const entry of more) list.push(entry);
}

export const unique = <T>(values: Iterable<T>): T[] => [...new Set(values)];

/** One value for each key: the last, in the position of the first. */
export function uniqueBy<T>(values: T[], keyOf: (value: T) => unknown): T[] {
  return [...new Map(values.map((value) => [keyOf(value), value])).values()];
}

export function groupBy<T, K>(values: Iterable<T>, keyOf: (value: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export function cached<K, V>(
  cache: Pick<Map<K, V>, "has" | "get"> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as V;
}

export const sumBy = <T>(values: readonly T[], of: (value: T) => number) =>
  values.reduce((total, value) => total + of(value), 0);

export const sum = (numbers: readonly number[]) => sumBy(numbers, (number) => number);

/** None if it is no JSON, or far too deep to parse. */
export function jsonIn(text: string): unknown {
  try {
    return isBottomless(text) ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}
