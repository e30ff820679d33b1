import { dirname, join } from "node:path";
import {
  apiId,
  FOLDERS,
  isKeyedKind,
  type Item,
  itemId,
  KINDS,
  promptNameIn,
  type Skill,
  splitId,
} from "../../hub/items.ts";
import type { Hub } from "../../hub/load.ts";
import { type Site, userSite } from "../../hub/locate.ts";
import { PERMISSIONS } from "../../hub/permissions.ts";
import { isOn } from "../../hub/switches.ts";
import { callablesOf } from "../../sync/callables.ts";
import type { Plan } from "../../sync/plan/settle.ts";
import { openHubs, survey, type SyncOptions } from "../../sync/sync.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { below, isWithin } from "../../system/paths.ts";
import { append, groupBy, unique, uniqueBy } from "../../system/values.ts";
import { checkCallables } from "./callables.ts";
import { checkDependencies } from "./dependencies.ts";
import { checkDescription, isChosenByModel } from "./description.ts";
import { checkEntries } from "./entries.ts";
import { checkFiles } from "./files.ts";
import { asFinding, type Finding, inOrder, type Remark, type Severity } from "./finding.ts";
import { checkNeeds } from "./needs.ts";
import { checkOverlap } from "./overlap.ts";
import { checkPrompts } from "./prompts.ts";
import { checkModels, checkProviders } from "./providers.ts";
import { checkSpec, checkVersion, FIX } from "./spec.ts";
import { about, isKeyed, type PageSubject, type Subject, subjectReader } from "./subject.ts";
import { checkListing, checkListBudgets, checkLosses, checkPermissionLosses, toolsFor } from "./targets.ts";

export interface LintReport {
  findings: Finding[];
  /** How many items were checked, and for which tools. */
  items: number;
  targets: string[];
  plans: Plan[];
}

const isPage = (subject: Subject): subject is PageSubject => !isKeyed(subject.item);
const isSkill = (subject: PageSubject): subject is PageSubject<Skill> => subject.item.kind === "skill";

function checkPage(plan: Plan, subject: PageSubject, hubs: Hub[]): Finding[] {
  const tools = toolsFor(plan, subject.item);
  // Sync writes the other kinds anew for each tool, so their loose YAML reaches none.
  const loose = subject.repairs.map(({ line, cause }): Remark => {
    return { severity: "info", rule: "loose-yaml", line, message: `not strict YAML: ${cause}`, hint: FIX };
  });
  const remarks = [
    ...(isSkill(subject) ? [...checkSpec(subject, tools), ...checkNeeds(subject, hubs)] : loose),
    ...checkVersion(subject),
    ...checkDescription(subject),
    ...checkListing(subject, tools),
  ];
  return [...about(subject, remarks), ...checkFiles(plan.workspace, subject.item, subject.source)];
}

/** The item that a path in the hub belongs to, or the bare kind for a file of servers or hooks. */
function ownerOf(site: Site, path: string): string | undefined {
  const kind = KINDS.find((one) => isWithin(join(site.dir, FOLDERS[one]), dirname(path)));
  if (kind === undefined || isKeyedKind(kind)) return kind;
  const name = below(join(site.dir, FOLDERS[kind]), path);
  return itemId(kind, kind === "skill" ? name.split("/")[0]! : name.replace(/\.md$/i, ""));
}

/** What loading and planning ran into. */
function problemsOf({ workspace, conflicts, errors, warnings, options }: Plan, unreadable: Problem[]): Finding[] {
  const { hub, site } = workspace;
  const loading = new Set([...hub.errors, ...hub.warnings, ...unreadable]);
  const files = new Set([...hub.items.values(), ...hub.api.providers.values()].map(({ file }) => file));
  const providerAt = new Map([...hub.api.broken].map(([name, problem]) => [problem, apiId(name)]));
  const finding =
    (severity: Severity) =>
    (problem: Problem): Finding | [] => {
      const owner = providerAt.get(problem) ?? ownerOf(site, problem.path);
      const isAsked = options.items?.some((id) => id === owner || splitId(id)?.kind === owner) ?? true;
      if (!isAsked && (loading.has(problem) || severity === "warning")) return [];
      const rule = loading.has(problem) ? "load" : "render";
      return { ...problem, severity, rule, item: owner?.includes("/") ? owner : undefined };
    };
  // The hub's warnings about an item's own file, and sync's refusal of a token in a hook, are checks here too, with lines.
  const isRepeat = (one: Problem) => files.has(one.path) && loading.has(one);
  const isHookToken = (one: Problem) => !loading.has(one) && ownerOf(site, one.path) === "hook";
  // A guard that a server's `expose` gets round is a fault of the hub's, wherever the guard is.
  const unheld = conflicts.filter(({ isGuard }) => isGuard);
  const faults = [
    ...unheld.map(({ path, reason, hint }) => ({ path, message: reason, hint })),
    ...errors.filter((one) => !isHookToken(one)),
    ...unreadable,
  ];
  // Tools' files are for `doctor`.
  const rest = warnings.filter((one) => isWithin(site.dir, one.path) && !isRepeat(one));
  return [...faults.flatMap(finding("error")), ...rest.flatMap(finding("warning"))];
}

function checkHub(plan: Plan, hubs: Hub[]): { findings: Finding[]; subjects: Subject[] } {
  const { workspace, losses, options } = plan;
  const unreadable: Problem[] = [];
  const read = subjectReader(workspace);
  const subjects = [...workspace.hub.items.values()].flatMap(
    (item) => attempt(unreadable, item.file, () => read(item)) ?? [],
  );
  const isAsked = ({ id }: Item) => plan.includes(id);
  const lossesOf = groupBy(losses, ({ item }) => item);
  const findings = options.items ? [] : [...checkListBudgets(plan), ...checkModels(workspace, hubs)];
  append(
    findings,
    checkProviders(workspace, (id) => plan.includes(id)),
  );
  for (const subject of subjects.filter(({ item }) => isAsked(item))) {
    const { id, file } = subject.item;
    if (isPage(subject)) append(findings, attempt(unreadable, file, () => checkPage(plan, subject, hubs)) ?? []);
    append(findings, checkLosses(subject, lossesOf.get(id) ?? []));
  }
  for (const entries of groupBy(
    subjects.filter(({ item }) => isKeyed(item)),
    ({ item }) => item.file,
  ).values())
    append(findings, checkEntries(entries, isAsked));
  // Planning runs into an unknown model too, and has no line for it.
  const unknown = new Set(findings.flatMap(({ rule, message }) => (rule === "unknown-model" ? message : [])));
  const problems = problemsOf(plan, unreadable).filter(({ message }) => !unknown.has(message));
  append(findings, checkPermissionLosses(plan, lossesOf.get(PERMISSIONS) ?? []), problems);
  return { findings, subjects };
}

/** Checks the hubs' items, by themselves and as each tool would get them. It writes nothing. */
export function lint(host: Host, asked: SyncOptions): LintReport {
  const options = { ...asked, items: asked.items?.filter((id) => !promptNameIn(id)) };
  const { hubs: plans, workspaces, errors } = survey(host, options);
  // A project's skill can count on the user's servers, also when only the project is checked.
  const unopened = options.project ? openHubs(host, [userSite(host)], {}, []).workspaces : [];
  const hubs = [...unopened, ...workspaces].map(({ hub }) => hub);
  const checked = plans.map((plan) => checkHub(plan, hubs));
  const [own, others] = [workspaces, unopened].map((some) => some.map(({ site }) => site)) as [Site[], Site[]];
  const askedPrompts = asked.items?.flatMap((id) => promptNameIn(id) ?? []);
  const prompts = checkPrompts(own, [...others, ...own], hubs, askedPrompts);

  // A project's item stands in for the user's of the same name.
  const subjects = checked.flatMap((one) => one.subjects);
  const inUse = uniqueBy(subjects, ({ item }) => item.id)
    .filter(({ workspace, item }) => isOn(workspace.hub, item.id))
    .filter(isPage);
  const providers = plans.flatMap(({ workspace }) => [...workspace.hub.api.providers.keys()].map(apiId));
  const onlyCallable = plans.flatMap(({ workspace }) =>
    [...callablesOf(workspace).skills.values()].flatMap(({ id }) => (workspace.hub.items.has(id) ? [] : id)),
  );
  const isAsked = (id: string | undefined) => options.items?.includes(id ?? "") ?? true;
  return {
    findings: inOrder([
      ...errors.map(asFinding("error", "load")),
      ...checked.flatMap(({ findings }) => findings),
      ...plans.flatMap(({ workspace }) => checkCallables(workspace, isAsked)),
      ...prompts.findings,
      ...checkDependencies(host, workspaces, [...unopened, ...workspaces]).filter(({ item }) => isAsked(item)),
      ...checkOverlap(inUse.filter(isChosenByModel)).filter(({ item }) => isAsked(item)),
    ]),
    items:
      [...subjects.map(({ item }) => item.id), ...providers, ...onlyCallable].filter(isAsked).length + prompts.count,
    targets: unique(plans.flatMap(({ targets }) => [...targets.active])),
    plans,
  };
}
