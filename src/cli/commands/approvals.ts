import { join, relative } from "node:path";
import { nativeProjectServers } from "../../cost/bill/project-servers.ts";
import { describeProgram, describeReach } from "../../hub/callables/describe.ts";
import { hookScripts } from "../../hub/guard-approvals.ts";
import type { Hook } from "../../hub/hooks.ts";
import { apiId, type Defined } from "../../hub/items.ts";
import type { Provider } from "../../hub/load-providers.ts";
import { PERMISSIONS, PERMISSIONS_FILE } from "../../hub/permissions.ts";
import { shownConnection } from "../../hub/providers.ts";
import { describeServer } from "../../hub/servers.ts";
import { maskPlainTokens } from "../../hub/tokens.ts";
import type { Source } from "../../mcp/types.ts";
import { trust, type Untrusted, untrustedIn } from "../../sync/approvals.ts";
import { LoadoutError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { unique } from "../../system/values.ts";
import { ask } from "../ask.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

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
  return { item: apiId(name), summary: `sends your prompts to ${base_url}`, settings, file };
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

export async function trustCommand({ host, terminal, flags }: Context): Promise<number> {
  const untrusted = untrustedIn(host, nativeProjectServers(host));
  const { servers, providers, skills, summarizers, hooks, allows, warnings } = untrusted;
  const shown = [
    ...servers.map(aboutServer),
    ...providers.map(aboutProvider),
    ...skills.map(aboutSkill),
    ...summarizers.map(aboutSummarizer),
    ...hooks.map((hook) => aboutHook(hook, untrusted.site.root!)),
    ...(allows.length > 0 ? [aboutAllows(untrusted)] : []),
  ];
  terminal.message(
    shown.flatMap(({ item, summary, settings, file }) => [
      `${oneLine(item)}: ${oneLine(summary)}`,
      ...settings.flatMap((setting) => (setting ? `  ${oneLine(setting)}` : [])),
      terminal.color.dim(`  from ${terminal.path(file)}`),
    ]),
  );
  const question = `Let Loadout ${providers.length + summarizers.length + allows.length > 0 ? "use" : "start"} these, with any of your secrets that they name? [y/N] `;
  if (shown.length > 0 && !flags.yes && !(process.stdin.isTTY && /^y/i.test(await ask(question))))
    throw new LoadoutError("untrusted", "nothing was trusted", { hint: "`loadout trust --yes` approves the above." });
  const errors = await trust(host, untrusted);
  terminal.json({
    trusted: errors.length > 0 ? [] : unique(shown.map(({ item }) => item)),
    ...problemsJson({ errors, warnings }),
  });
  showProblems(terminal, { errors, warnings });
  const counts = Object.entries({
    server: servers,
    provider: providers,
    skill: skills,
    summarizer: summarizers,
    hook: hooks,
    "allow rule": allows,
  }).flatMap(([noun, { length }]) => (length > 0 ? plural(length, noun) : []));
  if (errors.length === 0)
    terminal.print([counts.length > 0 ? `Trusted ${counts.join(" and ")}.` : "Nothing here needs trust."]);
  return exitCodeOf({ errors });
}
