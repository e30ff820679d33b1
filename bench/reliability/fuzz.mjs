// A seeded fuzz run of the parsers and editors. `only` in the options is a pattern for the targets' names.
import { importSource } from "../../scripts/import-source.mjs";
import { printTable } from "../print.mjs";

const { scale, seed, only = "" } = JSON.parse(process.argv[2]);
const { TARGETS, fuzz } = await importSource("../bench/reliability/fuzz/targets.mjs");

const rows = [];
for (const target of TARGETS.filter(({ name }) => new RegExp(only).test(name))) {
  console.error(`Fuzzing ${target.name}`);
  const before = process.cpuUsage();
  const { cases, accepted, long, findings } = await fuzz(target, { scale, seed });
  for (const { kind, input, detail } of findings)
    console.log(`\nFINDING in ${target.name}, with seed ${seed}: ${kind}\n  input: ${input}\n  ${detail}`);
  const { user, system } = process.cpuUsage(before);
  const seconds = ((user + system) / 1e6).toFixed(1);
  rows.push([target.name, cases, accepted, long, findings.length, seconds]);
  if (findings.length > 0) process.exitCode = 1;
}
const totals = [1, 2, 3, 4, 5].map((column) => Math.round(rows.reduce((sum, row) => sum + Number(row[column]), 0)));
printTable(
  `Fuzz run, seed ${seed}`,
  ["Target", "Cases", "Of which accepted", "Long inputs", "Findings", "CPU seconds"],
  [...rows, ["all", ...totals]],
);
