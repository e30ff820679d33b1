// Exits 1 if a program failed to do the job on a Node that it supports. A missed target is only a result.
import { ensureBuilt } from "../scripts/setup/built.mjs";
import { ensurePeers } from "../scripts/setup/packages.mjs";
import { benchAgent } from "./agent/launch.mjs";
import { benchCare } from "./care.mjs";
import { medianTimes, syncFigures } from "./figures.mjs";
import { benchGateway } from "./gateway/launch.mjs";
import { readOptions } from "./options.mjs";
import { printConditions, printTable } from "./print.mjs";
import { loadout, peers } from "./programs.mjs";
import { benchProxy } from "./proxy/launch.mjs";
import { benchReliability } from "./reliability/launch.mjs";
import { benchRuntime } from "./runtime/launch.mjs";
import { EMPTY_NODE, searchTrials } from "./search.mjs";
import { makeSkills } from "./skills.mjs";
import { searchRows, targetRows } from "./targets.mjs";
import { emptyNodeTrial, interleave, syncTrial, versionTrial } from "./trials.mjs";
import { benchApp } from "./ui/launch.mjs";

const LARGE = "loadout, 5,000 skills";
/** A start takes so little time that it needs more samples than a sync. */
const STARTS_PER_RUN = 5;

const byName = (programs, value) => Object.fromEntries(programs.map((program) => [program.name, value(program)]));

/** The figures of the trials that did the job every time. The others are named, with the cause. */
function figuresOf(programs, results, summarise) {
  const figures = {};
  for (const [name, { samples, failure }] of Object.entries(results)) {
    const wanted = programs.find((program) => program.name === name)?.wantsNewerNode;
    if (samples) figures[name] = summarise(samples);
    else if (wanted)
      console.log(`
LEFT OUT: ${name} needs Node ${wanted}, and cannot run on this one: ${failure}`);
    else {
      console.log(`
FAILED: ${name}: ${failure}`);
      process.exitCode = 1;
    }
  }
  return figures;
}

const milliseconds = ({ wall, cpu }) => `${Math.round(wall)} / ${Math.round(cpu)}`;

function benchStarts(programs, rounds) {
  const trials = { [EMPTY_NODE]: emptyNodeTrial, ...byName(programs, (program) => () => versionTrial(program)) };
  const figures = figuresOf(programs, interleave(trials, rounds), medianTimes);
  const rows = Object.entries(figures).map(([name, times]) => [name, milliseconds(times)]);
  printTable(`Start-up: wall / CPU ms, median of ${rounds}`, ["Program", "--version"], rows);
  return figures;
}

function benchSyncs(programs, rounds) {
  const [usual, many] = [makeSkills(500), makeSkills(5000)];
  const trials = byName(programs, (program) => () => syncTrial(program, usual));
  trials[LARGE] = () => syncTrial(loadout(), many);
  const results = interleave(trials, rounds, (name, round) => console.error(`Run ${round} of ${rounds}: ${name}`));
  const figures = figuresOf(programs, results, syncFigures);
  printTable(
    `500 skills of three files to five tools: wall / CPU ms, median of ${rounds}`,
    ["Program", "First sync", "No change", "Paths written on no change", "Peak MB"],
    Object.entries(figures).map(([name, { first, again, written, memory }]) => {
      return [name, milliseconds(first), milliseconds(again), written.length, Math.round(memory)];
    }),
  );
  return figures;
}

function benchSearch(rounds) {
  const { indexing, indexed } = searchTrials(loadout(), 5000, rounds);
  const figures = figuresOf([], indexed, medianTimes);
  const rows = Object.entries({ ...figures, ...figuresOf([], indexing, medianTimes) }).map(([name, times]) => [
    name,
    milliseconds(times),
  ]);
  printTable(`Search over 5,000 skills: wall / CPU ms, median of ${rounds}`, ["Query", "Time"], rows);
  const { [EMPTY_NODE]: emptyNode, ...queries } = figures;
  return emptyNode ? searchRows(queries, emptyNode) : [];
}

function benchHub({ runs, withPeers, withSyncs }) {
  if (withPeers && withSyncs) ensurePeers();
  const programs = [loadout(), ...(withPeers && withSyncs ? peers() : [])];
  const packages = programs.filter(({ isVariant }) => !isVariant);

  printConditions(packages);
  const { loadout: version, [EMPTY_NODE]: emptyNode } = benchStarts(packages, runs * STARTS_PER_RUN);
  const ofSearch = benchSearch(runs * STARTS_PER_RUN);
  const { loadout: own, [LARGE]: large, ...others } = withSyncs ? benchSyncs(programs, runs) : {};
  const ofSync =
    version && emptyNode && own && large ? targetRows({ own, large, peers: others, version, emptyNode }) : [];
  printTable(
    `Targets. A speed-up is over the fastest of the peers that ran: ${Object.keys(others).join(", ") || "none"}`,
    ["Figure", "Target", "Measured", "Verdict"],
    [...ofSync, ...ofSearch],
  );
}

const options = readOptions();
ensureBuilt();
if (options.withCare) {
  ensurePeers();
  benchCare([loadout(), ...peers()].filter(({ isVariant }) => !isVariant));
}
if (options.withSearch) benchHub(options);
if (options.withGateway && !benchGateway(options)) process.exitCode = 1;
if (options.withProxy && !benchProxy(options)) process.exitCode = 1;
if (options.withRuntime && !benchRuntime(options)) process.exitCode = 1;
if (options.withAgent && !benchAgent(options)) process.exitCode = 1;
if (options.withApp && !benchApp(options)) process.exitCode = 1;
if (!benchReliability(options)) process.exitCode = 1;
