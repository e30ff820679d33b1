import type { Member } from "../../mcp/gateway/gateway.ts";
import { seededShare } from "../../system/injection.ts";
import type { Run } from "../../system/run.ts";
import { cached } from "../../system/values.ts";

/** For each run, by the object that all its steps share: the servers of each capability, the preferred first. */
const orders = new WeakMap<Run["spent"], Map<string, string[]>>();

const nameOf = ({ served }: Member) => served.name;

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

function orderOf(members: Member[], run: Run): string[] {
  const own = cached(orders, run.spent, () => new Map<string, string[]>());
  // Two capabilities of the same servers lead to the same one.
  return cached(own, members.map(nameOf).join("\0"), () => draw(members, run));
}

/** The same all through a run, since a server such as a browser keeps state between calls. */
export function inOrder(members: Member[], run: Run): Member[] {
  if (members.length === 1) return members;
  return orderOf(members, run).map((name) => members.find((member) => nameOf(member) === name)!);
}

/** The run does not go back to a server that has failed it, unless the others fail too. */
export function putLast(members: Member[], failed: Member, run: Run): void {
  const order = orderOf(members, run);
  order.push(...order.splice(order.indexOf(nameOf(failed)), 1));
}
