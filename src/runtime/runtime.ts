import { existsSync } from "node:fs";
import { Prompts } from "../context/prompts/prompts.ts";
import { locateHubs, type Narrowing } from "../hub/locate.ts";
import { type RuntimePolicy, runtimePolicy } from "../hub/runtime-policy.ts";
import { settingsPaths } from "../hub/settings-file.ts";
import { projectFolder } from "../mcp/launch.ts";
import { watchChangeTimes } from "../system/change-times.ts";
import type { Grant } from "../system/grant.ts";
import type { Host } from "../system/host.ts";
import { Injection } from "../system/injection.ts";
import { RunError } from "../system/run-errors.ts";
import type { Run } from "../system/run.ts";
import { LOG_LEVELS, parentIn, type Sink, Span } from "../system/trace.ts";
import { BUILT_IN } from "../targets/catalogue.ts";
import { Models } from "./models/models.ts";
import { Apis } from "./services/apis.ts";
import { Graph } from "./services/graph.ts";
import { Servers } from "./services/servers.ts";
import type { Shared } from "./shared.ts";
import { Skills } from "./skills/skills.ts";
import type { Setting } from "./types.ts";

export interface RunOptions {
  /** Who is asking, for a canary. */
  caller?: string;
  /** Failures to meet, as `--inject-failure` takes them. */
  inject?: string[];
  seed?: number;
  /** A W3C `traceparent`, whose trace this run joins. */
  traceparent?: string;
  signal?: AbortSignal;
  /** Of the token that asks. Without it, the run is the owner's. */
  grant?: Grant;
  queued?: Run["queued"];
}

const NEVER = new AbortController().signal;

/** The four layers of the hubs, for one caller: APIs, MCP servers, skills and prompts. */
export class Runtime implements Setting {
  readonly host;
  readonly narrowing;
  readonly names = BUILT_IN;
  readonly sites;
  readonly project;
  readonly shared;
  readonly models: Models;
  readonly apis: Apis;
  readonly servers: Servers;
  readonly graph: Graph;
  readonly skills: Skills;
  readonly prompts: Prompts;
  #policy: { value: RuntimePolicy; hasChanged(): boolean } | undefined;

  constructor(shared: Shared, host: Host, narrowing: Narrowing) {
    this.shared = shared;
    this.host = host;
    this.narrowing = narrowing;
    this.sites = locateHubs(host, narrowing);
    this.project = projectFolder(host);
    this.models = new Models(this);
    this.apis = new Apis(this);
    this.servers = new Servers(this);
    this.graph = new Graph(this);
    this.skills = new Skills(this);
    this.prompts = new Prompts({
      host,
      narrowing,
      sites: this.sites,
      engine: shared.engine,
      policy: () => this.policy(),
      fitting: (wish, run) => this.models.fitting(wish, run),
    });
  }

  /** A mistyped `--config` must not pass for an empty hub. */
  requireNamedHub(): void {
    const path = this.sites[0]!.dir;
    if (this.narrowing.config !== undefined && !existsSync(path))
      throw new RunError("ConfigError", `there is no hub at ${path}`, { path });
  }

  policy(): RuntimePolicy {
    if (this.#policy?.hasChanged() !== false) {
      const readAt = Date.now();
      const files = this.sites.flatMap(settingsPaths);
      this.#policy = { value: runtimePolicy(this.sites), hasChanged: watchChangeTimes(files, readAt) };
    }
    return this.#policy.value;
  }

  /** The root of a trace. Whoever asks for it ends its span. */
  begin(name: string, { caller, inject, seed, traceparent, signal = NEVER, grant, queued }: RunOptions = {}): Run {
    const least = LOG_LEVELS.indexOf(this.policy().log_level);
    const sink: Sink = (record) => {
      if (!("level" in record) || LOG_LEVELS.indexOf(record.level) >= least) this.shared.traces.add(record);
    };
    const span = new Span(sink, "runtime", name, parentIn(traceparent));
    if (grant?.name !== undefined) span.fields.asked_by = grant.name;
    return {
      span,
      signal,
      grant,
      injection: new Injection(inject, seed),
      caller: caller ?? this.host.env.LOADOUT_SESSION ?? this.project,
      spent: { calls: 0, fresh: 0, cacheRead: 0, cacheWrite: 0, output: 0 },
      warnings: [],
      queued,
    };
  }

  close(): void {
    this.servers.close();
  }
}
