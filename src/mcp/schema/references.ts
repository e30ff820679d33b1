import { type Fields, isFields } from "../../system/values.ts";

function atPointer(root: unknown, pointer: string): unknown {
  let value = root;
  for (const step of pointer.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    value = typeof value === "object" && value && Object.hasOwn(value, key) ? (value as Fields)[key] : undefined;
  }
  return value;
}

function collectNames(value: unknown, names: Map<string, unknown>): Map<string, unknown> {
  if (isFields(value) && typeof value.$id === "string") names.set(value.$id, value);
  if (isFields(value) && typeof value.$anchor === "string") names.set(`#${value.$anchor}`, value);
  if (typeof value === "object" && value) for (const inner of Object.values(value)) collectNames(inner, names);
  return names;
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    // Generators also write a definition's name as it is, with a bare `%`.
    return fragment;
  }
}

/** Finds what a `$ref` names within its own schema. Nothing is ever fetched. */
export function resolver(root: Fields): (reference: string) => unknown {
  let names: Map<string, unknown> | undefined;
  const named = (name: string) => (names ??= collectNames(root, new Map())).get(name);
  return (reference) => {
    const [, base, pointer] = /^([^#]*)#(\/.*|)$/s.exec(reference) ?? [];
    const target = pointer === undefined ? named(reference) : atPointer(base ? named(base) : root, decoded(pointer));
    return isFields(target) || typeof target === "boolean" ? target : undefined;
  };
}
