import { canonical, isFields } from "../../../system/values.ts";

/** A map as MiniJinja hands it to a filter: sorted by key. */
export type Dict = Map<unknown, unknown>;

const signatureOf = (keys: unknown[]) => JSON.stringify(keys.map(String).sort());

/** MiniJinja takes a map back only as an object. */
export function plain(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries([...(value as Dict)].map(([key, one]) => [key, plain(one)]));
  return Array.isArray(value) ? value.map(plain) : (value ?? null);
}

/** MiniJinja sorts a map's keys. This finds their order again, in the values and the templates of one render. */
export class KeyOrder {
  readonly #sources: unknown;
  /** For each set of keys, the maps that have it. */
  #maps: Map<string, { keys: string[]; all: object[]; isMixed: boolean; byContent?: Map<string, object> }> | undefined;

  constructor(values: object, spelled: string[][]) {
    this.#sources = [
      spelled.map((keys) => Object.fromEntries(keys.map((key) => [key, undefined]))),
      ...Object.values(values),
    ];
  }

  entries(map: Dict): [unknown, unknown][] {
    const entries = [...map];
    if (entries.length < 2) return entries;
    if (!this.#maps) this.#note(this.#sources);
    const found = this.#maps?.get(signatureOf([...map.keys()]));
    if (!found) return entries;
    if (found.isMixed) found.byContent ??= new Map(found.all.map((one) => [canonical(one), one]));
    const same = found.byContent?.get(canonical(plain(map)));
    const byKey = new Map(entries.map((entry) => [String(entry[0]), entry]));
    return (same ? Object.keys(same) : found.keys).map((key) => byKey.get(key)!);
  }

  #note(value: unknown): void {
    this.#maps ??= new Map();
    if (typeof value !== "object" || value === null) return;
    if (isFields(value)) {
      const keys = Object.keys(value);
      const signature = signatureOf(keys);
      const known = this.#maps.get(signature) ?? { keys, all: [], isMixed: false };
      known.all.push(value);
      known.isMixed ||= keys.some((key, at) => key !== known.keys[at]);
      this.#maps.set(signature, known);
    }
    for (const inner of Object.values(value)) this.#note(inner);
  }
}
