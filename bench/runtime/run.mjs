// Started by launch.mjs. Exits 1 if the runtime failed to do the job.
import { printConditions, printTable } from "../print.mjs";
import { loadout } from "../programs.mjs";
import { callRows } from "./calls.mjs";
import { failureRows, growthRows } from "./compaction.mjs";

const { runs } = JSON.parse(process.argv[2]);

printConditions([loadout()]);
const rows = [...(await callRows()), ...(await growthRows(runs)), ...(await failureRows())];
printTable("Targets of the runtime", ["Figure", "Target", "Measured", "Verdict"], rows);
