import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { inParallel } from "./parallel.ts";
import { append, groupBy, sumBy } from "./values.ts";

interface Row {
  pid: number;
  parent: number;
  kilobytes: number;
}

async function linuxRow(pid: string): Promise<Row> {
  const status = await readFile(`/proc/${pid}/status`, "latin1").catch(() => "");
  const numberAt = (label: RegExp) => Number(label.exec(status)?.[1] ?? 0);
  return { pid: Number(pid), parent: numberAt(/^PPid:\s*(\d+)/m), kilobytes: numberAt(/^VmRSS:\s*(\d+)/m) };
}

/** A Linux container often has no `ps`. */
async function processTable(): Promise<Row[]> {
  if (process.platform === "win32") return [];
  if (process.platform === "linux") return inParallel((await readdir("/proc")).filter(Number), linuxRow);
  const { stdout } = await promisify(execFile)("/bin/ps", ["-A", "-o", "pid=,ppid=,rss="], { timeout: 2000 });
  return stdout.split("\n").map((line) => {
    const [pid = 0, parent = 0, kilobytes = 0] = line.trim().split(/\s+/).map(Number);
    return { pid, parent, kilobytes };
  });
}

let reading: Promise<Row[]> | undefined;

/** The resident bytes of a process and all below it. None where the system does not say. */
export async function treeMemory(pid: number): Promise<number | undefined> {
  // A table that is being read may have been listed before this process began.
  let rows = await reading;
  if (!rows?.some((row) => row.pid === pid)) {
    reading ??= processTable()
      .catch(() => [])
      .finally(() => (reading = undefined));
    rows = await reading;
  }
  const children = groupBy(rows, ({ parent }) => parent);
  const tree = rows.filter((row) => row.pid === pid);
  for (const row of tree) {
    append(tree, children.get(row.pid) ?? []);
    children.delete(row.pid);
  }
  return sumBy(tree, ({ kilobytes }) => kilobytes * 1024) || undefined;
}
