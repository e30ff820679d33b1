import { existsSync } from "node:fs";
import { basename } from "node:path";
import { version } from "../../../../package.json";
import { locateHubs, possibleProject } from "../../../hub/locate.ts";
import { settingsPath } from "../../../hub/settings-file.ts";
import { listTargets } from "../../../sync/inventory.ts";
import { knownProjects } from "../../../sync/projects.ts";
import { TOPICS, watchChanges } from "../../changes.ts";
import { hubRoute, route } from "../route.ts";
import { amount, flag, listOf, oneOf, shape, text } from "../schema.ts";
import { scope, texts } from "./shapes.ts";

export const MACHINE_ROUTES = [
  hubRoute({
    id: "describeMachine",
    method: "GET",
    path: "/api/machine",
    lane: "quick",
    summary: "The hubs, the project, the projects that were synced before, and the catalogue of tools",
    reply: shape({
      version: text,
      home: text,
      hubs: listOf(shape({ scope, dir: text, exists: flag, settings: text })),
      "project?": text,
      projects: texts,
      isFixed: flag,
      tools: listOf(shape({ id: text, name: text, detected: flag, verified: flag, kinds: texts })),
    }),
    handle({ host, hubs }) {
      const sites = locateHubs(host, hubs);
      // No other project can be opened.
      const isFixed = hubs.global === true || hubs.config !== undefined;
      return {
        version,
        isFixed,
        home: host.home,
        hubs: sites.map((site) => ({ ...site, exists: existsSync(site.dir), settings: basename(settingsPath(site)) })),
        project: (isFixed ? sites[0] : possibleProject(host))?.root,
        projects: isFixed ? [] : knownProjects(host, [], []).map(({ root }) => root!),
        tools: listTargets(host, hubs),
      };
    },
  }),
  route({
    id: "watchChanges",
    method: "GET",
    path: "/api/events",
    summary: `Server-sent events that give the time of the last change to each of ${TOPICS.join(", ")}: at once, and with every change`,
    reply: shape({ "type?": text, "topic?": oneOf(...TOPICS), "time?": amount }),
    isStream: true,
    async handle({ host, hubs, run, emit }) {
      await watchChanges(host, hubs, run.signal, (topic, time) => emit({ type: "changed", topic, time }));
      return {};
    },
  }),
];
