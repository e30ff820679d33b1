import { Engine } from "../context/prompts/engine.ts";
import type { Pool } from "../mcp/upstream/pool.ts";
import type { Traffic } from "../models/calling/traffic.ts";
import type { CallStore } from "../models/store.ts";
import type { UsageLog } from "../models/usage-log.ts";
import type { Host } from "../system/host.ts";
import type { RedisLink } from "../system/redis/link.ts";
import { Hosts } from "./hosts/hosts.ts";
import { ServerHealth } from "./services/server-health.ts";
import { SharedSkills } from "./skills/shared.ts";
import { TraceStore } from "./traces/store.ts";

/** What all the runtimes of one process have in common. */
export class Shared {
  readonly pool: Pool;
  readonly traces: TraceStore;
  /** None without `$LOADOUT_REDIS_URL`. */
  readonly redis: RedisLink | undefined;
  readonly traffic: Traffic;
  readonly usage: UsageLog;
  readonly engine = new Engine();
  readonly health = new ServerHealth();
  readonly hosts = new Hosts();
  readonly skills: SharedSkills;
  /** Runs that do not end by themselves in time, each with the way to stop it. */
  readonly lasting = new Set<() => Promise<unknown>>();

  /** The pool and the store stay their owner's to close. The daemon's model proxy has the same store. */
  constructor(host: Host, pool: Pool, { redis, traffic, usage }: CallStore) {
    this.redis = redis;
    this.traffic = traffic;
    this.usage = usage;
    this.pool = pool;
    this.traces = new TraceStore(host);
    this.skills = new SharedSkills(host, this.hosts, redis);
  }

  async close(graceMs: number): Promise<void> {
    await Promise.allSettled([...this.lasting].map((stop) => stop()));
    await this.hosts.close(graceMs);
    await this.skills.close();
    await this.engine.close();
    await this.usage.flush();
    this.traces.flush();
    await this.traces.exported.flush();
  }
}
