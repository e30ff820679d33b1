import { loopbackOnly, runPart } from "../isolated.mjs";

/** Each is a program in this folder. It gets the options as JSON, prints its table, and exits 1 if a guarantee broke. */
export const PARTS = ["rate", "queue", "soak", "limits", "fuzz"];

export function benchReliability({ reliability, scale, seed }) {
  const command = loopbackOnly() ?? [];
  return reliability
    .map((part) => runPart(command, new URL(`${part}.mjs`, import.meta.url), { scale, seed }))
    .every(Boolean);
}
