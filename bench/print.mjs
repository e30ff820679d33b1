import { availableParallelism, cpus, loadavg, release, tmpdir, totalmem, type } from "node:os";
import { OFFLINE } from "./measure.mjs";

/** A Markdown table that also lines up in a terminal. */
export function printTable(title, head, rows) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => String(row[column]).length)));
  const line = (row) => `| ${row.map((cell, column) => String(cell).padEnd(widths[column])).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log(`\n${title}\n\n${[head, rule, ...rows].map(line).join("\n")}`);
}

export function printConditions(packages, network) {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`Hardware: ${cpus()[0]?.model ?? process.arch}, ${availableParallelism()} cores, ${memory}`);
  console.log(`System:   ${type()} ${release()}, load ${loadavg()[0].toFixed(2)} at the start, files in ${tmpdir()}`);
  console.log(`Programs: ${packages.map(({ name, version }) => `${name} ${version}`).join(", ")}`);
  console.log(`Node:     ${process.version} for all of them`);
  for (const { name, wantsNewerNode } of packages) {
    if (wantsNewerNode) console.log(`          ${name} declares Node ${wantsNewerNode}, and is tried all the same`);
  }
  console.log(
    `Network:  ${network ?? (OFFLINE ? `cut off by \`${OFFLINE.join(" ")}\`` : "NOT cut off, for want of `unshare -n`")}`,
  );
}
