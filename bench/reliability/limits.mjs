// Every stated limit under a memory cap, and what ten times the usual size costs. `only` in the options is a pattern
// for the limits' keys and the jobs' names. Below scale 1, only that share of the trials and jobs is run.
import { printTable } from "../print.mjs";
import { AGENT_TRIALS } from "./limits/agent.mjs";
import { DAEMON_TRIALS } from "./limits/daemon.mjs";
import { FILE_TRIALS } from "./limits/files.mjs";
import { growthOf, MOST_GROWTH } from "./limits/growth.mjs";
import { JOBS } from "./limits/jobs.mjs";
import { SKILL_TRIALS } from "./limits/skills.mjs";
import { SOURCE_TRIALS } from "./limits/sources.mjs";
import { CAP, CAP_MB, runTrial, STATED } from "./limits/stage.mjs";
import { TEAM_TRIALS } from "./limits/team.mjs";
import { UNTRIED } from "./limits/untried.mjs";

const { scale, only = "" } = JSON.parse(process.argv[2]);
const TRIALS = [...FILE_TRIALS, ...SOURCE_TRIALS, ...DAEMON_TRIALS, ...SKILL_TRIALS, ...AGENT_TRIALS, ...TEAM_TRIALS];

const chosen = (all, nameOf) =>
  all
    .filter((one) => new RegExp(only).test(nameOf(one)))
    .filter((_, at) => Math.floor(at * scale) !== Math.floor((at - 1) * scale));

function verdictOf(fault) {
  if (fault) process.exitCode = 1;
  return fault ? `BROKEN: ${fault.replace(/\s+/g, " ").slice(0, 400)}` : "holds";
}

const trials = [];
for (const trial of chosen(TRIALS, ({ limit }) => limit)) {
  const { seconds, cpu, peak, fault } = await runTrial(trial);
  trials.push([
    trial.limit,
    trial.input,
    seconds?.toFixed(1) ?? "",
    cpu?.toFixed(1) ?? "",
    peak?.toFixed(0) ?? "",
    verdictOf(fault),
  ]);
  console.error(`${trial.limit}: ${trials.at(-1).at(-1)}`);
}
printTable(
  `Limits, ${CAP.length > 0 ? `with each process capped at ${CAP_MB} MB` : `with NO cap, for want of prlimit; a peak over ${CAP_MB} MB fails`}`,
  ["Limit", "Input", "Seconds", "CPU seconds", "Peak MB", "Verdict"],
  trials,
);

const untried = Object.keys(STATED).filter((key) => !TRIALS.some(({ limit }) => limit.split(", ").includes(key)));
printTable(
  "Limits with no trial here",
  ["Limit", "Why"],
  untried.map((key) => [key, UNTRIED[key] ?? verdictOf("it has neither a trial nor a reason")]),
);

const jobs = [];
for (const job of chosen(JOBS, ({ name }) => name)) {
  const { cells, fault } = await growthOf(job);
  jobs.push([job.name, job.usual, ...cells, verdictOf(fault)]);
  console.error(`${job.name}: ${jobs.at(-1).at(-1)}`);
}
printTable(
  `Ten times the size: cost above that of the smallest job. Time may grow ${MOST_GROWTH.cpu} times, and memory ${MOST_GROWTH.peak}`,
  ["Job", "Usual size", "CPU ms", "at 10 times", "Growth", "MB", "at 10 times", "Growth", "Verdict"],
  jobs,
);
