import { join, relative } from "node:path";
import { describeProgram, describeReach } from "../hub/callables/describe.ts";
import { hookScripts } from "../hub/guard-approvals.ts";
import type { Hook } from "../hub/hooks.ts";
import { apiId, type Defined } from "../hub/items.ts";
import type { Provider } from "../hub/load-providers.ts";
import { PERMISSIONS, PERMISSIONS_FILE } from "../hub/permissions.ts";
import { shownAddress, shownConnection } from "../hub/providers.ts";
import { describeServer } from "../hub/servers.ts";
import { maskPlainTokens } from "../hub/tokens.ts";
import type { Source } from "../mcp/types.ts";
import type { Untrusted } from "./approvals.ts";

const pairs = (fields: Record<string, string> = {}, between: string) =>
  Object.entries(fields).map((pair) => pair.join(between));

function aboutServer({ name, file, server: stated }: Source) {
  const server = maskPlainTokens(stated);
  const settings = [...pairs(server.env, "="), ...pairs(server.headers, ": "), server.cwd && `in ${server.cwd}`];
  return { item: `mcp/${name}`, summary: describeServer(server), settings, file };
}

function aboutProvider({ name, file, connection }: Provider) {
  const { base_url, api_key, headers } = shownConnection(connection);
  const settings = [api_key && `with the key ${api_key}`, ...pairs(headers, ": ")];
  return { item: apiId(name), summary: `sends your prompts to ${shownAddress(base_url)}`, settings, file };
}

const MOST_FILES_SHOWN = 20;

function aboutSkill({ skill: { id, file, site, stated, versions }, files }: Untrusted["skills"][number]) {
  const [stable, canary] = versions.map(({ entry, ...version }) =>
    describeProgram({ ...version, module: entry ? relative(site.dir, entry) : version.module }),
  );
  const names = files.slice(0, MOST_FILES_SHOWN).map((path) => relative(site.dir, path));
  const more = files.length > names.length ? ` and ${files.length - names.length} more` : "";
  const settings = [
    ...describeReach(stated),
    ...(stated.canary ? [canary, ...describeReach(stated.canary)].map((line) => `its canary ${line}`) : []),
    names.length > 0 ? `its code: ${names.join(", ")}${more}` : undefined,
  ];
  return { item: id, summary: stable!, settings, file };
}

const aboutSummarizer = ({ item, name, file }: Untrusted["summarizers"][number]) => ({
  item,
  summary: `has ${name} summarize what does not fit`,
  settings: [],
  file,
});

function aboutHook(hook: Defined, root: string) {
  const { event, matcher, command } = maskPlainTokens(hook.fields as Hook);
  const when = `on ${event}${matcher ? ` of ${matcher}` : ""} in \`loadout agent\`, with no sandbox`;
  const scripts = hookScripts(root, hook).map((path) => relative(root, path));
  const watched =
    scripts.length > 0 ? `a change to ${scripts.join(", ")} ends this trust` : "no file that it runs is watched";
  return { item: hook.id, summary: command, settings: [when, watched], file: hook.file };
}

const aboutAllows = ({ site, allows }: Untrusted) => ({
  item: PERMISSIONS,
  summary: "lets `loadout agent` use these without asking",
  settings: allows.map(({ text }) => text),
  file: join(site.dir, PERMISSIONS_FILE),
});

/** What a user reads before trusting, with the tokens masked. */
export function describeUntrusted(untrusted: Untrusted) {
  const { servers, providers, skills, summarizers, hooks, allows } = untrusted;
  const shown = [
    ...servers.map(aboutServer),
    ...providers.map(aboutProvider),
    ...skills.map(aboutSkill),
    ...summarizers.map(aboutSummarizer),
    ...hooks.map((hook) => aboutHook(hook, untrusted.site.root!)),
    ...(allows.length > 0 ? [aboutAllows(untrusted)] : []),
  ];
  return shown.map(({ settings, ...about }) => ({ ...about, settings: settings.flatMap((one) => one || []) }));
}
