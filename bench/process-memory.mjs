// Linux only. PSS shares each page among the processes that map it, so unlike RSS it can be added up.
import { readdirSync, readFileSync } from "node:fs";

const read = (pid, name) => readFileSync(`/proc/${pid}/${name}`, "utf8");

/** Sizes are in MB. It throws if the process has ended. */
export function describeProcess(pid) {
  const sizes = read(pid, "smaps_rollup");
  const [rss, pss] = [/^Rss: +(\d+)/m, /^Pss: +(\d+)/m].map((line) => (line.exec(sizes)[1] * 1024) / 1e6);
  return { pid, rss, pss, args: read(pid, "cmdline").split("\0") };
}

export function totalMemory(processes) {
  const total = (size) => processes.reduce((sum, one) => sum + one[size], 0);
  return { processes: processes.length, rss: total("rss"), pss: total("pss") };
}

function unlessEnded(look) {
  try {
    return [look()];
  } catch {
    return [];
  }
}

/** A process and all below it, but for `except` and what is below that. */
export function processTree(root, except) {
  const rows = readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => unlessEnded(() => [Number(pid), Number(/^PPid:\s+(\d+)/m.exec(read(pid, "status"))[1])]));
  const tree = [root];
  for (const above of tree)
    tree.push(...rows.flatMap(([pid, parent]) => (parent === above && pid !== except ? pid : [])));
  return tree.flatMap((pid) => unlessEnded(() => describeProcess(pid)));
}

/** `{processes, rss, pss}` of such a tree. */
export const treeMemory = (root, except) => totalMemory(processTree(root, except));

/** Its own processor time so far, in all its threads. The kernel counts hundredths. */
export function cpuSeconds(pid) {
  const [user, system] = read(pid, "stat").split(") ").at(-1).split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

/** The most that it has had resident, in MB. */
export const peakMemory = (pid) => (/^VmHWM:\s+(\d+)/m.exec(read(pid, "status"))[1] * 1024) / 1e6;
