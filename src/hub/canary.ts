import * as v from "valibot";
import { seededShare } from "../system/injection.ts";
import { number } from "./schema.ts";

const EXPECTED = "a share of the callers, such as 0.1 or 10%";

/** A bare 10 can only mean 10%. A bare 1 could be either, and is everybody. */
export const share = v.pipe(
  v.unknown(),
  v.transform((value) => (typeof value === "string" && /^[\d.]+\s*%$/.test(value) ? parseFloat(value) / 100 : value)),
  number(EXPECTED),
  v.minValue(0, EXPECTED),
  v.maxValue(100, EXPECTED),
  v.transform((value) => (value > 1 ? value / 100 : value)),
);

/** A caller who has the canary keeps it as its weight grows. */
export const getsCanary = (item: string, caller: string, weight: number) => seededShare(item, caller) < weight;
