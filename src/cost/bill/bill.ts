import { type SkillRoster, skillRoster } from "../../hub/callables/roster.ts";
import { locateHubs } from "../../hub/locate.ts";
import { whyWithheld } from "../../hub/switches.ts";
import { rosterOf } from "../../mcp/roster.ts";
import { skillTools } from "../../mcp/skill-tools.ts";
import { distinctProblems } from "../../sync/report.ts";
import type { Host } from "../../system/host.ts";
import { cached, canonical } from "../../system/values.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import { askServer, inTurns } from "./ask.ts";
import { withListings } from "./listings.ts";
import { priceInventory } from "./price.ts";
import { holdingsOf } from "./read/holdings.ts";
import type { Roster } from "./read/servers.ts";
import { settingsOf } from "./read/settings.ts";
import { type Ground, groundOf } from "./read/shelf.ts";
import type { Bill, BillOptions } from "./types.ts";

function rosterFor({ host, options, user, project: near }: Ground): Roster {
  const names = (near?.workspace ?? user.workspace)?.catalogue;
  const known = new Map<string, ReturnType<typeof rosterOf>>();
  const { global, project } = options;
  const narrowing = { global, project, config: options.config };
  const rosterWith = ({ targets, config }: Parameters<Roster["servers"]>[0]) =>
    cached(known, canonical([targets, config]), () =>
      rosterOf(host, { targets, names, ...(config === undefined ? narrowing : { config }) }),
    );
  let skills: SkillRoster | undefined;
  return {
    servers: (wish) => rosterWith(wish).servers,
    skillTools(targets) {
      skills ??= skillRoster(host, locateHubs(host, narrowing), names ?? BUILT_IN);
      const served = [...skills.byKey.values()].flatMap(({ skill, site, switches }) =>
        skill?.isServed && !whyWithheld(host, site, switches, targets)
          ? { ...skill, input: skill.versions[0].input }
          : [],
      );
      return [...skillTools(served, rosterWith({ targets }).denies).values()];
    },
  };
}

/** A skill for a server is written from its tools, so a sync would ask for them first and then plan again. */
async function readyGround(host: Host, options: BillOptions): Promise<Ground> {
  const ground = groundOf(host, options);
  if (options.isFromCache) return ground;
  const unlisted = [ground.user, ground.project].flatMap((shelf) => shelf?.unlisted ?? []);
  const answers = await inTurns(unlisted, (source) => askServer(host, source));
  return answers.some(({ listing }) => listing) ? groundOf(host, options) : ground;
}

/** What the tools hold for the working folder adds to every request. It writes nothing but the cache of tool lists. */
export async function billOf(host: Host, options: BillOptions = {}): Promise<Bill> {
  const ground = await readyGround(host, options);
  const roster = rosterFor(ground);
  const holdings = settingsOf(ground).map((settings) => holdingsOf(settings, roster));
  const listed = await withListings(
    host,
    holdings.flatMap(({ servers }) => servers),
    options,
  );
  const targets = holdings.map(({ servers, items, ...rest }) =>
    priceInventory({ ...rest, items: [...items, ...servers.map((server) => listed.get(server) ?? server.held)] }),
  );
  return { targets, errors: distinctProblems(ground.errors), warnings: distinctProblems(ground.warnings) };
}
