import { nativeProjectServers } from "../../cost/bill/project-servers.ts";
import { describeUntrusted } from "../../sync/approval-words.ts";
import { trust, untrustedIn } from "../../sync/approvals.ts";
import { LoadoutError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { unique } from "../../system/values.ts";
import { ask } from "../ask.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

export async function trustCommand({ host, terminal, flags }: Context): Promise<number> {
  const untrusted = untrustedIn(host, nativeProjectServers(host));
  const { servers, providers, skills, summarizers, hooks, allows, warnings } = untrusted;
  const shown = describeUntrusted(untrusted);
  terminal.message(
    shown.flatMap(({ item, summary, settings, file }) => [
      `${oneLine(item)}: ${oneLine(summary)}`,
      ...settings.map((setting) => `  ${oneLine(setting)}`),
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
