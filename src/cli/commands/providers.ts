import { OWN_PROVIDER, TIERS } from "../../hub/model-choice.ts";
import { listProviders, providerRoster } from "../../library/providers/list.ts";
import { testProviders } from "../../library/providers/test.ts";
import type { Probe } from "../../models/probe.ts";
import { plural } from "../../system/text.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { oneLine, table, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

const MOST_MODELS = 20;

export function listProvidersCommand({ host, terminal, flags }: Context): number {
  const { providers, choices, aliases, ...problems } = listProviders(providerRoster(host, flags));
  terminal.json(providers);
  const rows = providers.map(({ name, type, base_url, api_key = "none", scope, trusted }) =>
    [name, type, base_url, api_key, trusted ? scope : `${scope}, not trusted`].map(oneLine),
  );
  const inUse = choices.flatMap(({ tool, choice }) => {
    if (!choice && !tool) return [];
    const tiers = TIERS.flatMap((tier) => (choice?.[tier] ? `${tier}: ${choice[tier]}` : []));
    return oneLine(`In use${tool ? ` for ${tool}` : ""}: ${[choice?.default ?? OWN_PROVIDER, ...tiers].join(", ")}`);
  });
  if (rows.length > 0) {
    terminal.print([
      ...table([["NAME", "TYPE", "ADDRESS", "KEY", "HUB"].map(terminal.color.bold), ...rows]),
      ...[...aliases].map(([alias, models]) => oneLine(`Alias ${alias}: ${models.join(", then ")}`)),
      ...(inUse.length > 0
        ? inUse
        : ["The tools use their own providers; `loadout provider use NAME/MODEL` switches."]),
    ]);
  } else if (problems.errors.length === 0)
    terminal.print(["No providers. `loadout provider add` adds one, and `loadout adopt` takes in your tools'."]);
  showProblems(terminal, problems);
  return exitCodeOf(problems);
}

function probeLines(
  terminal: Terminal,
  { name, model, ok, status, latency_ms, models, error }: Probe,
  isAlone: boolean,
) {
  const { bold, green, red, dim } = terminal.color;
  const facts = [
    ok ? green("ok") : red("failed"),
    ...(status === null ? [] : [`status ${status}`, `${latency_ms} ms`]),
    ...(models ? [plural(models.length, "model")] : []),
  ];
  const listed = isAlone || terminal.flags.verbose ? (models ?? []) : [];
  return [
    `${bold(oneLine(model === undefined ? name : `${name}/${model}`))}: ${facts.join(", ")}`,
    ...terminal.some(listed, MOST_MODELS, (one) => `  ${oneLine(`${name}/${one}`)}`),
    ...(error ? [`  ${terminal.text(error.message)}`] : []),
    ...(error?.hint ? [dim(`  ${error.hint}`)] : []),
  ];
}

export async function testProvidersCommand({ host, terminal, flags, args }: Context): Promise<number> {
  const { probes, errors } = await testProviders(host, args, flags);
  terminal.json({ providers: probes, ...problemsJson({ errors }) });
  terminal.print(probes.flatMap((probe) => probeLines(terminal, probe, probes.length === 1)));
  showProblems(terminal, { errors });
  return probes.every(({ ok }) => ok) ? exitCodeOf({ errors }) : 1;
}
