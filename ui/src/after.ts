import { useEffect, useState } from "react";

/** Long enough for what is already there to be painted. */
const PAUSE_MS = 400;

/** True a moment after `isDue` is. For work that reads a whole hub, and would take the processor from the first paint. */
export function useAfterPaint(isDue = true): boolean {
  const [hasWaited, setWaited] = useState(false);
  useEffect(() => {
    const timer = isDue ? setTimeout(() => setWaited(true), PAUSE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isDue]);
  return hasWaited;
}
