/** `Map.groupBy` is too new for some systems' webviews. */
export function grouped<T, K>(values: readonly T[], keyOf: (value: T) => K): [K, T[]][] {
  const groups = new Map<K, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return [...groups];
}

export const distinct = <T>(values: readonly T[]) => [...new Set(values)];
