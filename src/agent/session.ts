import type { Runtime } from "../runtime/runtime.ts";
import { confinedTo } from "../system/grant.ts";
import type { Run } from "../system/run.ts";
import { Budget } from "./budget.ts";
import { Gate } from "./gates/gate.ts";
import { Places } from "./gates/places.ts";
import { hooksFromCode } from "./hooks/from-code.ts";
import { hooksFromHub } from "./hooks/from-hub.ts";
import type { Hooks } from "./hooks/hooks.ts";
import { Memory } from "./memory.ts";
import { rulesIn } from "./options.ts";
import { loadOutfit, type Outfit } from "./outfit.ts";
import type { AgentEvent, AgentOptions } from "./published.ts";
import type { RunFolder } from "./store/run-folder.ts";
import { type Board, boardOf } from "./tasks/board.ts";
import { Team } from "./teams/team.ts";
import { Jobs } from "./tools/jobs.ts";
import { LEAD, type Tool } from "./types.ts";

/** What the agents of one run have in common. Making it writes nothing and starts nothing. */
export class Session {
  readonly runtime: Runtime;
  readonly options: AgentOptions;
  readonly folder: RunFolder;
  readonly outfit: Outfit;
  readonly places: Places;
  readonly gate: Gate;
  readonly budget: Budget;
  readonly memory: Memory;
  readonly board: Board;
  readonly team: Team;
  readonly jobs: Jobs;
  /** The user's: the hubs', then a program's. */
  readonly hooks: Hooks[];
  /** All that there are. An agent gets some of them. */
  readonly tools = new Map<string, Tool>();
  /** What the servers want said about their tools. */
  instructions = "";
  #warnings: string[] = [];
  #told = 0;

  constructor(runtime: Runtime, options: AgentOptions, folder: RunFolder, run: Run) {
    const { host } = runtime;
    this.runtime = runtime;
    this.options = options;
    this.folder = folder;
    this.outfit = loadOutfit(runtime, run);
    const token = confinedTo(run.grant);
    this.places = new Places(runtime, token !== undefined);
    const given = rulesIn(options);
    const { layers } = this.outfit;
    const user = layers.find(({ scope }) => scope === "user") ?? { allow: [], ask: [], deny: [] };
    const own = {
      scope: "user" as const,
      ask: user.ask,
      allow: [...user.allow, ...given.allow],
      deny: [...user.deny, ...given.deny],
    };
    this.gate = new Gate(host, this.places, [...layers.filter((layer) => layer !== user), own], options.ask);
    this.budget = new Budget(options, this.outfit.prices);
    this.memory = new Memory(host, runtime.project, token);
    this.places.own.add(folder.results).add(this.memory.folder);
    this.board = boardOf(host, folder, runtime.project, options.tasks);
    this.team = new Team(this);
    this.jobs = new Jobs(folder);
    this.hooks = [
      ...this.outfit.hooks.map((hook) => hooksFromHub(this, hook)),
      ...(options.hooks ? [hooksFromCode(options.hooks)] : []),
    ];
  }

  /** From now on this run's warnings become events, and its skills' model calls count against the budget. */
  follow(run: Run): void {
    [this.#warnings, this.#told] = [run.warnings, 0];
    run.meter = this.budget.add;
  }

  emit(event?: AgentEvent): void {
    const { onEvent } = this.options;
    const warnings = this.#warnings
      .slice(this.#told)
      .map((text): AgentEvent => ({ agent: LEAD, type: "warning", text }));
    this.#told += warnings.length;
    for (const one of event ? [...warnings, event] : warnings) {
      try {
        onEvent?.(one);
      } catch (error) {
        // It is called while a reply streams in, which would take its fault for the provider's.
        const message = `onEvent failed: ${String(error)}`;
        if (!this.#warnings.includes(message)) this.#warnings.push(message);
      }
    }
  }
}
