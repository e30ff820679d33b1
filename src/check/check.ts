import { existsSync } from "node:fs";
import { join } from "node:path";
import { billOf } from "../cost/bill/bill.ts";
import { isNarrowed, locateHubs, type Narrowing, realIfThere, type Site, sitesThere } from "../hub/locate.ts";
import { LOCK_FILE } from "../hub/origin.ts";
import { SETTINGS_FILE } from "../hub/settings-file.ts";
import { teamFaults, teamOf } from "../hub/team/layers.ts";
import { TEAM } from "../hub/team/pins.ts";
import { placeOfRule, strictestBudget } from "../hub/team/policy.ts";
import { lint } from "../library/lint/lint.ts";
import { nameSome } from "../library/lint/finding.ts";
import type { FetchOptions } from "../library/sources/fetch/fetcher.ts";
import { install } from "../library/sources/install.ts";
import { reportOf, survey } from "../sync/sync.ts";
import type { Workspace } from "../sync/workspace.ts";
import { LoadoutError, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { plural } from "../system/text.ts";
import { toolName } from "../targets/catalogue.ts";
import { checkLock, checkPolicy } from "./pins-and-policy.ts";
import { type Outcome, type Step, STEPS } from "./steps.ts";

export interface CheckOptions extends Narrowing, FetchOptions {
  targets?: string[];
  /** A warning of lint's fails too. */
  strict?: boolean;
  skip?: Step[];
  /** In tokens. It can only tighten a policy's. */
  budget?: number;
}

export interface Checked extends Outcome {
  name: Step;
  status: "passed" | "failed" | "skipped";
}

function checkLint(host: Host, options: CheckOptions): Outcome {
  const { findings, items } = lint(host, options);
  const [errors, warnings] = (["error", "warning"] as const).map((level) =>
    findings.filter(({ severity }) => severity === level),
  );
  const counts = [
    errors!.length && plural(errors!.length, "error"),
    warnings!.length && plural(warnings!.length, "warning"),
  ];
  const summary = `${plural(items, "item")}, ${counts.filter(Boolean).join(", ") || "no problems"}`;
  return options.strict ? { summary, errors: [...errors!, ...warnings!] } : { summary, errors: errors!, warnings };
}

function checkSync({ changes, conflicts, errors, plans }: ReturnType<typeof reportOf>): Outcome {
  const tools = new Set(plans.flatMap(({ targets }) => [...targets.active]));
  const counts = Object.entries({ "pending change": changes, conflict: conflicts, error: errors });
  const summary = counts.flatMap(([noun, { length }]) => (length > 0 ? plural(length, noun) : [])).join(", ");
  const pending = changes.map(({ path, item, action }) => ({
    path,
    message: `${item}: a sync would ${action} this`,
    hint: "Run `loadout sync`.",
  }));
  return {
    summary: summary || (tools.size > 0 ? `${plural(tools.size, "tool")} up to date` : "no tool to sync to"),
    errors: [
      ...pending,
      ...conflicts.map(({ path, item, reason, hint }) => ({ path, message: `${item}: ${reason}`, hint })),
      ...errors,
    ],
  };
}

async function checkBudget(host: Host, workspaces: Workspace[], options: CheckOptions): Promise<Outcome> {
  const policy = strictestBudget(workspaces.flatMap(({ hub }) => hub.settings.policies));
  const budget = Math.min(policy?.budget ?? Infinity, options.budget ?? Infinity);
  if (budget === Infinity) return { summary: "none is set", errors: [] };
  const place = policy?.budget === budget ? placeOfRule(policy, "budget") : { path: "" };
  const { targets, errors } = await billOf(host, options);
  const [dearest] = targets.toSorted((a, b) => b.total - a.total);
  if (!dearest) {
    const hint = "Name one with --targets, or under `targets` in loadout.yaml.";
    return {
      summary: "nothing to measure",
      errors: [{ ...place, message: "no tool was found to hold to the budget", hint }],
    };
  }
  const over = targets
    .filter(({ total }) => total > budget)
    .map(({ id, total }) => ({
      ...place,
      message: `${toolName(id)} carries ${total} tokens on every turn, over the budget of ${budget}`,
      hint: "`loadout cost` shows for what, and `loadout optimize` cuts it.",
    }));
  const unknown = [
    ...new Set(targets.flatMap(({ rows }) => rows.flatMap(({ item, tokens }) => (tokens === null ? item : [])))),
  ];
  const uncounted = unknown.length > 0 ? `; not counted: ${nameSome(unknown)}` : "";
  // Such an error is listed under another step, and this one would seem to fail for no reason.
  const doubt = errors.length > 0 ? `; incomplete, since the bill met ${plural(errors.length, "error")}` : "";
  return {
    summary: `${dearest.total} of ${budget} tokens in ${toolName(dearest.id)}${uncounted}${doubt}`,
    errors: [...over, ...errors],
  };
}

/** A fresh clone has no copy of its team hub, since git ignores that. Nothing else is fetched, or written. */
async function fetchTeams(host: Host, options: CheckOptions): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const site of sitesThere(host, options)) {
    if (!teamOf(site).isAbsent || !existsSync(join(site.dir, LOCK_FILE))) continue;
    const hub = options.config === undefined ? { global: !site.root, project: Boolean(site.root) } : {};
    const { errors } = await install(host, { ...options, ...hub, items: [TEAM], frozen: true }, () =>
      Promise.resolve(true),
    );
    problems.push(...errors);
  }
  return problems;
}

/** In a team hub's repository, a pass for the user's hub would be taken for that of the team's. */
function refuseOtherHub(host: Host, options: CheckOptions): void {
  const isChecked = ({ dir }: Site) => realIfThere(dir) === realIfThere(host.cwd);
  if (isNarrowed(options) || !existsSync(join(host.cwd, SETTINGS_FILE)) || locateHubs(host, {}).some(isChecked)) return;
  throw new LoadoutError("usage", "this folder is a hub, but neither yours nor a project's", {
    hint: "`loadout check --config . --skip sync` checks it, and `--global` yours.",
  });
}

/** Every step runs, whatever the others find. A problem that several meet is listed under the one that it is about. */
export async function check(host: Host, options: CheckOptions): Promise<Checked[]> {
  refuseOtherHub(host, options);
  const unfetched = await fetchTeams(host, options);
  const found = survey(host, options);
  const [none] = found.isEmpty ? found.errors : [];
  if (none)
    throw new LoadoutError("not-found", "there is no hub here to check", {
      path: none.path,
      hint: none.hint,
    });
  const { workspaces, errors: unread } = found;
  const unknown = [...unread, ...workspaces.flatMap(({ site, disk }) => teamFaults(site, disk))];
  const untold = unknown.length > 0 ? { summary: "a hub cannot be read", errors: unknown } : undefined;
  const work: Record<Step, () => Outcome | Promise<Outcome>> = {
    lock: () => checkLock(workspaces, [...unread, ...unfetched]),
    policy: () => untold ?? checkPolicy(workspaces),
    lint: () => checkLint(host, options),
    sync: () => checkSync(reportOf(found)),
    budget: () => untold ?? checkBudget(host, workspaces, options),
  };
  const listed = new Set<string>();
  const isNew = ({ path, line, message }: Problem) => listed.size < listed.add(`${path}\0${line}\0${message}`).size;
  const results = new Map<Step, Checked>();
  for (const name of Object.keys(work) as Step[]) {
    const isSkipped = options.skip?.includes(name);
    const { summary, errors, warnings = [] }: Outcome = isSkipped ? { summary: "", errors: [] } : await work[name]();
    const status = isSkipped ? "skipped" : errors.length > 0 ? "failed" : "passed";
    results.set(name, { name, status, summary, errors: errors.filter(isNew), warnings: warnings.filter(isNew) });
  }
  return STEPS.map((name) => results.get(name)!);
}
