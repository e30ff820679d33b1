import { bareWarning, Catalogue, type Entry, faultsOf } from "../../context/prompts/catalogue.ts";
import { promptId } from "../../hub/items.ts";
import type { Hub } from "../../hub/load.ts";
import type { Site } from "../../hub/locate.ts";
import { statedRetention } from "../../hub/retention.ts";
import { readPolicy } from "../../hub/runtime-policy.ts";
import { didYouMean } from "../../hub/schema.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { ownSite } from "../../hub/team/layers.ts";
import { unknownItem } from "../../sync/sync.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { nonEmpty } from "../../system/values.ts";
import { asFinding, type Finding } from "./finding.ts";
import { modelFault } from "./providers.ts";

function checkPrompt(entry: Entry, hubs: Hub[]): Finding[] {
  const { name, file: path, declaration, broken, versions } = entry;
  const item = promptId(name);
  const findings = versions.flatMap((version) =>
    faultsOf(version).map(asFinding("error", "fault" in version ? "template" : "undeclared-variable", item)),
  );
  if (broken) return [asFinding("error", "load", item)(broken)];
  if (!declaration) {
    const bare = { path, message: bareWarning(entry), hint: "Declare it in a YAML file in prompts/." };
    return findings.length > 0 ? findings : [asFinding("warning", "undeclared-prompt", item)(bare)];
  }
  for (const { name: parameter } of declaration.stable.parameters) {
    if (!versions.every((version) => "loaded" in version && version.loaded.unused.includes(parameter))) continue;
    const message = `no template uses the parameter "${parameter}", but every render has to pass it`;
    findings.push(
      asFinding("info", "unused-parameter", item)({ path, line: declaration.lineOf(["parameters"]), message }),
    );
  }
  for (const [at, { stated }] of versions.entries()) {
    const fault =
      stated?.model !== undefined &&
      (at === 0 || stated.model !== declaration.stable.model) &&
      modelFault(stated.model, hubs);
    // A bare model, such as gpt-4o, still says whose tokens to count.
    if (fault)
      findings.push(
        asFinding(
          "warning",
          "unknown-model",
          item,
        )({ ...fault, path, line: declaration.lineOf(at ? ["canary", "model"] : ["model"]) }),
      );
  }
  return findings;
}

function summarizerFault(named: string, hubs: Hub[]): Pick<Problem, "message" | "hint"> | undefined {
  const wanted = /^mcp:\/\/([^/]*)/i.exec(named)?.[1];
  if (wanted === undefined) return modelFault(named, hubs);
  const servers = hubs.flatMap(({ items }) => [...items.values()].flatMap((item) => (item.kind === "mcp" ? item : [])));
  const known = servers.flatMap(({ name, serving }) => [name, ...(serving?.capabilities ?? [])]);
  if (known.includes(wanted)) return undefined;
  return {
    message: `no server or capability is named "${wanted}"`,
    hint: didYouMean(wanted, known, "Add one in mcp/."),
  };
}

function checkRetention(site: Site): Finding[] {
  const errors: Problem[] = [];
  const stated = attempt(errors, site.dir, () => statedRetention(site));
  if (site.scope === "user" || !nonEmpty(stated)) return errors.map(asFinding("error", "load"));
  return [
    asFinding("warning", "load")({ path: settingsPath(site), message: "retention counts only in the user's hub" }),
  ];
}

function checkPolicy(site: Site, catalogue: Catalogue, hubs: Hub[]): Finding[] {
  const errors: Problem[] = [];
  const stated = attempt(errors, site.dir, () => readPolicy(site));
  if (!stated) return errors.map(asFinding("error", "load"));
  const { path, policy } = stated;
  const { fallback_prompt: fallback, summarizer } = policy;
  if (fallback !== undefined && !attempt([], path, () => catalogue.find(fallback))) {
    const { hint } = catalogue.notFound(fallback).details;
    errors.push({
      path,
      line: stated.lineOf("fallback_prompt"),
      message: `the fallback prompt "${fallback}" is not in the hub`,
      hint,
    });
  }
  const fault = summarizer !== undefined && summarizerFault(summarizer, hubs);
  if (fault) errors.push({ path, line: stated.lineOf("summarizer"), ...fault });
  return [...errors.map(asFinding("error", "runtime")), ...stated.ignored.map(asFinding("warning", "load"))];
}

/** The prompts and `runtime` keys of `checked`, or just the prompts in `asked`. They may name what `known` holds. */
export function checkPrompts(
  checked: Site[],
  known: Site[],
  hubs: Hub[],
  asked?: string[],
): { findings: Finding[]; count: number } {
  const catalogue = new Catalogue(known);
  const shelves = catalogue.shelves.filter(({ site }) => checked.includes(ownSite(site)));
  const all = shelves.flatMap((shelf) => catalogue.entriesOf(shelf));
  const entries = asked?.map((name) => {
    const entry = catalogue.find(name);
    if (entry) return entry;
    if (catalogue.errors.length > 0) throw catalogue.notFound(name);
    throw unknownItem(
      `the hub has no item ${promptId(name)}`,
      promptId(name),
      all.map((one) => promptId(one.name)),
    );
  });
  const findings = (entries ?? all).flatMap((entry) => checkPrompt(entry, hubs));
  if (entries) return { findings, count: entries.length };
  const unread = shelves.flatMap(({ declarations }) => declarations.errors.map(asFinding("error", "load")));
  return {
    findings: [
      ...findings,
      ...unread,
      ...checked.flatMap((site) => [...checkPolicy(site, catalogue, hubs), ...checkRetention(site)]),
    ],
    count: all.length,
  };
}
