import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Site } from "../../hub/locate.ts";
import { nameKey } from "../../hub/callables/types.ts";
import type { Host } from "../../system/host.ts";
import { isAlive } from "../../system/lock.ts";
import { Recent } from "../../system/recent.ts";
import type { RedisLink } from "../../system/redis/link.ts";
import { OWNER_ONLY, realStateFolder } from "../../system/stored.ts";
import { cached } from "../../system/values.ts";
import type { Hosts } from "../hosts/hosts.ts";
import { FileCache } from "./cache.ts";
import type { Edition } from "./edition.ts";
import { writeCopy } from "./kept-copy.ts";
import { RedisCache } from "./redis-cache.ts";
import { Slot } from "./slot.ts";

const MOST_SLOTS = 2000;

/** What outlasts any one caller: the last good versions, the cache, and the calls that others can join. */
export class SharedSkills {
  readonly cache: FileCache;
  readonly redisCache: RedisCache | undefined;
  readonly inFlight = new Map<string, Promise<string | undefined>>();
  readonly #host: Host;
  readonly #hosts: Hosts;
  readonly #slots = new Recent<string, Slot>(MOST_SLOTS);
  #copies: string | undefined;

  constructor(host: Host, hosts: Hosts, redis?: RedisLink) {
    this.#host = host;
    this.#hosts = hosts;
    this.cache = new FileCache(host);
    this.redisCache = redis && new RedisCache(redis, this.cache);
  }

  slotOf({ skill, index }: Edition): Slot {
    return cached(this.#slots, `${index} ${nameKey(skill.name)} ${skill.site.dir}`, () => new Slot(this.#hosts));
  }

  /** The stable version and the canary that last loaded, as far as any did. */
  lastGood(site: Site, name: string): Edition[] {
    return [0, 1].flatMap((index) => this.#slots.get(`${index} ${nameKey(name)} ${site.dir}`)?.good ?? []);
  }

  /** The folder that holds a copy of this edition's code. Running calls may need it until the process ends. */
  copyOf({ skill, code, revision }: Edition): string {
    const copy = join((this.#copies ??= this.#newFolder()), revision);
    if (!existsSync(copy)) writeCopy(copy, skill, code);
    return copy;
  }

  #newFolder(): string {
    const all = join(realStateFolder(this.#host), "skills", "kept");
    const own = join(all, String(process.pid));
    mkdirSync(own, { recursive: true, mode: OWNER_ONLY.folder });
    for (const name of readdirSync(all))
      if (name !== String(process.pid) && !isAlive(all, name))
        rmSync(join(all, name), { recursive: true, force: true });
    return mkdtempSync(join(own, "code-"));
  }

  /** For once the hosts have closed. */
  async close(): Promise<void> {
    if (this.#copies) rmSync(this.#copies, { recursive: true, force: true });
    await this.cache.settle();
  }
}
