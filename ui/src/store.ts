import { useSyncExternalStore } from "react";

/** One value that the whole page shares, inside React and out. */
export function store<T>(value: T, onSet?: (value: T) => void) {
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  const useValue = () => useSyncExternalStore(subscribe, () => value);
  return {
    get: () => value,
    use: useValue,
    set: (next: T) => {
      value = next;
      onSet?.(next);
      for (const listener of listeners) listener();
    },
  };
}
