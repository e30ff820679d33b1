/** `Map.groupBy` is too new for some systems' webviews. */
export function grouped<T>(values: readonly T[], keyOf: (value: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return [...groups];
}

export const distinct = <T>(values: readonly T[]) => [...new Set(values)];
