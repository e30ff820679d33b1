import { useSyncExternalStore } from "react";

/** One value that the whole page shares, inside React and out. */
export function store<T>(value: T, onSet?: (value: T) => void) {
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  /** With `part`, a component is rendered again only when that part changes. */
  const useValue = <P = T>(part = (whole: T) => whole as unknown as P) =>
    useSyncExternalStore(subscribe, () => part(value));
  return {
    get: () => value,
    use: useValue,
    watch: subscribe,
    set: (next: T) => {
      value = next;
      onSet?.(next);
      for (const listener of listeners) listener();
    },
  };
}
