import type { Member } from "../../mcp/gateway/gateway.ts";
import { seededShare } from "../../system/injection.ts";
import type { Run } from "../../system/run.ts";
import { cached } from "../../system/values.ts";

/**
 * A race of exponential times, in which each server comes first in proportion to its weight, and does so too among
 * any that are left when others drop out. A weight of 0 comes last.
 */
function draw(members: Member[], { injection }: Run): string[] {
  const timed = members.map(({ served: { name, serving } }) => {
    const share = injection.isActive ? seededShare(injection.seed, "route", name) : Math.random();
    const weight = serving?.weight ?? 1;
    return { name, time: weight > 0 ? -Math.log(1 - share) / weight : Number.MAX_VALUE };
  });
  return timed.sort((a, b) => a.time - b.time).map(({ name }) => name);
}

/** The servers of one capability, as one run prefers them. It is the same all through, since a browser has state. */
export class Route {
  readonly #order: string[];
  readonly #used = new Set<string>();

  constructor(members: Member[], run: Run) {
    this.#order = draw(members, run);
  }

  inOrder(members: Member[]): Member[] {
    const placeOf = ({ served }: Member) => this.#order.indexOf(served.name);
    return members.toSorted((a, b) => placeOf(a) - placeOf(b));
  }

  /** The run leaves such a server when it fails the run itself, and not for being slow or for failing another. */
  hasUsed({ served }: Member): boolean {
    return this.#used.has(served.name);
  }

  noteUse({ served }: Member): void {
    this.#used.add(served.name);
  }

  /** The run does not go back to it, unless the others fail too. */
  putLast({ served }: Member): void {
    this.#order.push(...this.#order.splice(this.#order.indexOf(served.name), 1));
  }
}

/** For each run, by the object that all its steps share. */
const routes = new WeakMap<Run["spent"], Map<string, Route>>();

/** Two capabilities of the same servers have one route. */
export function routeOf(members: Member[], run: Run): Route {
  const own = cached(routes, run.spent, () => new Map<string, Route>());
  return cached(own, members.map(({ served }) => served.name).join("\0"), () => new Route(members, run));
}
