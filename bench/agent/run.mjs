// Started by launch.mjs. Exits 1 if the agent failed to do the job.
import { printConditions, printTable } from "../print.mjs";
import { loadout } from "../programs.mjs";
import { promptRows } from "./prompt.mjs";
import { teamRows } from "./team.mjs";
import { turnRows } from "./turns.mjs";

const { runs } = JSON.parse(process.argv[2]);

printConditions([loadout()]);
const rows = [...(await promptRows()), ...(await turnRows(runs)), ...(await teamRows(runs))];
printTable("Targets of the agent", ["Figure", "Target", "Measured", "Verdict"], rows);
