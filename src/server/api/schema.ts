import { type Fields, isFields, mapValues } from "../../system/values.ts";

// A reply is described once, as JSON Schema that carries its TypeScript type. The compiler then holds both the route's
// handler and the app's client to what the OpenAPI document says.

declare const TYPE: unique symbol;
export type Shape<T = unknown> = Fields & { readonly [TYPE]?: T };
export type TypeOf<S> = S extends { readonly [TYPE]?: infer T } ? T : never;

type Flat<T> = { [K in keyof T]: T[K] };
type Keyed<K> = Flat<
  { [N in keyof K as N extends `${string}?` ? never : N]: TypeOf<K[N]> } & {
    [N in keyof K as N extends `${infer Name}?` ? Name : never]?: TypeOf<K[N]>;
  }
>;

export const text: Shape<string> = { type: "string" };
export const count: Shape<number> = { type: "integer" };
export const amount: Shape<number> = { type: "number" };
export const flag: Shape<boolean> = { type: "boolean" };
export const map: Shape<object> = { type: "object" };
export const anything: Shape = {};

export const listOf = <S extends Shape>(items: S): Shape<readonly TypeOf<S>[]> => ({ type: "array", items });
export const mapOf = <S extends Shape>(values: S): Shape<Record<string, TypeOf<S>>> => ({
  type: "object",
  additionalProperties: values,
});
export const oneOf = <const N extends string>(...names: readonly N[]): Shape<N> => ({ type: "string", enum: names });
export const orNull = <S extends Shape>(one: S): Shape<TypeOf<S> | null> => ({
  ...(one as Fields),
  type: [one.type, "null"],
});
export const component = <T>(name: string): Shape<T> => ({ $ref: `#/components/schemas/${name}` });

/** A key that ends in ? may be left out, and a later release may add keys. */
export function shape<K extends Record<string, Shape>>(keys: K): Shape<Keyed<K>> {
  const properties = Object.fromEntries(Object.entries(keys).map(([key, value]) => [key.replace("?", ""), value]));
  return { type: "object", properties, required: Object.keys(keys).filter((key) => !key.endsWith("?")) };
}

/** Without the keys that the shape does not name. A report also holds whole hubs and files, and secrets among them. */
export function onlyDescribed(value: unknown, { properties, items, additionalProperties: values }: Fields): unknown {
  if (Array.isArray(value)) return isFields(items) ? value.map((one) => onlyDescribed(one, items)) : value;
  if (!isFields(value)) return value;
  if (isFields(values)) return mapValues(value, (one) => onlyDescribed(one, values));
  return isFields(properties)
    ? mapValues(properties, (inner, key) => onlyDescribed(value[key], inner as Fields))
    : value;
}
