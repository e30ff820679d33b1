import { relative } from "node:path";
import { nativeProjectServers } from "../../cost/bill/project-servers.ts";
import { describeProgram, describeReach } from "../../hub/callables/describe.ts";
import { apiId } from "../../hub/items.ts";
import type { Provider } from "../../hub/load-providers.ts";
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

export async function trustCommand({ host, terminal, flags }: Context): Promise<number> {
  const untrusted = untrustedIn(host, nativeProjectServers(host));
  const { servers, providers, skills, summarizers, warnings } = untrusted;
  const shown = [
    ...servers.map(aboutServer),
    ...providers.map(aboutProvider),
    ...skills.map(aboutSkill),
    ...summarizers.map(aboutSummarizer),
  ];
  terminal.message(
    shown.flatMap(({ item, summary, settings, file }) => [
      `${oneLine(item)}: ${oneLine(summary)}`,
      ...settings.flatMap((setting) => (setting ? `  ${oneLine(setting)}` : [])),
      terminal.color.dim(`  from ${terminal.path(file)}`),
    ]),
  );
  const question = `Let Loadout ${providers.length + summarizers.length > 0 ? "use" : "start"} these, with any of your secrets that they name? [y/N] `;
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
  }).flatMap(([noun, { length }]) => (length > 0 ? plural(length, noun) : []));
  if (errors.length === 0)
    terminal.print([counts.length > 0 ? `Trusted ${counts.join(" and ")}.` : "Nothing here needs trust."]);
  return exitCodeOf({ errors });
}
