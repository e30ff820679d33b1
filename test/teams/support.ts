import { cloneHub, initHub, pullHub } from "../../src/library/share/join.ts";
import { push } from "../../src/library/share/push.ts";
import { HUB, offline, within } from "../sources/support.ts";
import { hostOf } from "../support/host.ts";
import type { Files, Machine } from "../support/machine.ts";

export const pushFrom = (m: Machine, options = {}) => push(hostOf(m), options);
export const pullTo = (m: Machine) => pullHub(hostOf(m), {});

export function bareRemote(m: Machine, branch = "main"): string {
  m.git(`init -q --bare -b ${branch} ${m.path("~/remote.git")}`);
  return m.path("~/remote.git");
}

/** Two machines that have this hub, and its remote. */
export async function twoMachines(files: Files) {
  const [a, b] = [offline(within(HUB, files)), offline()];
  const remote = bareRemote(a);
  await initHub(hostOf(a), remote, {});
  await pushFrom(a);
  await cloneHub(hostOf(b), remote, {});
  return { a, b, remote };
}
