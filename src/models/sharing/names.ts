import { hostname } from "node:os";
import { valueHash } from "../../system/hash.ts";
import { cached } from "../../system/values.ts";
import type { Line } from "../calling/line.ts";
import type { Endpoint } from "../endpoint.ts";
import { isLoopback } from "../loop.ts";

/** Hashes, since an address or a key must not be read off Redis. They hold no path, so all machines come to the same. */
interface Names {
  /** As in one process, callers with different keys are under one `rate_limit`. */
  rate: string;
  /** One person's empty account says nothing about another's. */
  account: string;
}

const known = new WeakMap<Endpoint, Names>();

export const namesOf = ({ provider, endpoint, account }: Line): Names =>
  cached(known, endpoint, () => {
    // `localhost` is another server on each machine.
    const machine = isLoopback(new URL(endpoint.base)) ? hostname() : "";
    return {
      rate: valueHash([machine, provider.name, endpoint.base, provider.connection.rate_limit]),
      account: valueHash([machine, account]),
    };
  });
