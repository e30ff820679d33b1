import { expect } from "vitest";
import type { Machine } from "../support/machine.ts";

export const items = (entries: { item: string }[]) => entries.map(({ item }) => item).sort();

/** One sync ends with no conflict, and leaves the next nothing to do. */
export function settles(m: Machine): void {
  m.json("sync");
  expect(m.json("sync").changes).toEqual([]);
}
