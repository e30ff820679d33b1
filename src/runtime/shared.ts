import { Engine } from "../context/prompts/engine.ts";
import type { Pool } from "../mcp/upstream/pool.ts";
import { localTraffic, type Traffic } from "../models/calling/traffic.ts";
import { type UsageLog, usageLog } from "../models/usage-log.ts";
import type { Host } from "../system/host.ts";
import { Hosts } from "./hosts/hosts.ts";
import type { SkillHosts } from "./hosts/types.ts";
import { ServerHealth } from "./services/server-health.ts";
import { SharedSkills } from "./skills/shared.ts";
import { TraceStore } from "./traces/store.ts";

/** What all the runtimes of one process have in common. */
export class Shared {
  readonly pool: Pool;
  readonly traces: TraceStore;
  readonly traffic: Traffic;
  readonly usage: UsageLog;
  readonly engine = new Engine();
  readonly health = new ServerHealth();
  readonly hosts: SkillHosts = new Hosts();
  readonly skills: SharedSkills;
  /** Runs that do not end by themselves in time, each with the way to stop it. */
  readonly lasting = new Set<() => Promise<unknown>>();

  /** The pool stays its owner's to close. The daemon gives the `traffic` of its model proxy. */
  constructor(host: Host, pool: Pool, traffic = localTraffic(() => {})) {
    this.traffic = traffic;
    this.usage = usageLog(host);
    this.pool = pool;
    this.traces = new TraceStore(host);
    this.skills = new SharedSkills(host, this.hosts);
  }

  async close(graceMs: number): Promise<void> {
    await Promise.allSettled([...this.lasting].map((stop) => stop()));
    await this.hosts.close(graceMs);
    await this.skills.close();
    await this.engine.close();
    await this.usage.flush();
    this.traces.flush();
  }
}
