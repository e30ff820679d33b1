import { codeOf, skillApproval, type Survey } from "../hub/callables/code.ts";
import type { Callable } from "../hub/callables/types.ts";
import { hookApproval, permissionsApproval } from "../hub/guard-approvals.ts";
import type { Defined } from "../hub/items.ts";
import type { Provider } from "../hub/load-providers.ts";
import { existingProject, possibleProject, type Site } from "../hub/locate.ts";
import { loadPermissions, type Rule } from "../hub/permissions.ts";
import { type NamedSummarizer, untrustedSummarizers } from "../hub/summarizers.ts";
import { isOn } from "../hub/switches.ts";
import { ANY_TOOL } from "../hub/tool-rows.ts";
import { type Approval, approvalsFor, isApproved, providerApproval } from "../hub/trust.ts";
import { sourceOf } from "../mcp/roster.ts";
import type { Source } from "../mcp/types.ts";
import { Disk } from "../system/disk.ts";
import { attempt, LoadoutError, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { append } from "../system/values.ts";
import { callablesOf } from "./callables.ts";
import { transact } from "./run/transaction.ts";
import { trustTask } from "./stores.ts";
import { Store, Workspace } from "./workspace.ts";

export interface Untrusted {
  site: Site;
  servers: Source[];
  providers: Provider[];
  /** Each with the files of its code. */
  skills: { skill: Callable; files: string[] }[];
  summarizers: NamedSummarizer[];
  /** These two are for Loadout's own agent. */
  hooks: Defined[];
  allows: Rule[];
  approvals: Approval[];
  /** Skills and rules that cannot be read, and so cannot be approved. */
  warnings: Problem[];
}

/** What the project has that Loadout would refuse to use. `inTools` are those of the tools' own files there. */
export function untrustedIn(host: Host, inTools: Source[]): Untrusted {
  const site = inTools.length > 0 ? possibleProject(host) : existingProject(host);
  const root = site?.root;
  if (!site || !root)
    throw new LoadoutError("usage", "there is no project hub here to trust", {
      hint: "Run the command inside a project.",
    });
  const workspace = new Workspace(host, site);
  const { hub } = workspace;
  const inHub = [...hub.items.values()].flatMap((item) => (item.kind === "mcp" ? sourceOf(host, site, item) : []));
  const servers = [...inHub, ...inTools].filter(({ isTrusted }) => !isTrusted);
  const approvals = servers.flatMap((source) => approvalsFor(root, source.name, source.server, inHub.includes(source)));
  const approvalOf = ({ name, connection }: Provider) => providerApproval(root, name, connection);
  const providers = [...hub.api.providers.values()].filter((provider) => !isApproved(host, approvalOf(provider)));
  const warnings = [...callablesOf(workspace).errors];
  const survey: Survey = new Map();
  const skills = [...callablesOf(workspace).skills.values()].flatMap((skill) => {
    const code = attempt(warnings, skill.file, () => codeOf(skill, survey));
    const approval = code && skillApproval(skill, code);
    return approval && !isApproved(host, approval) ? { skill, files: [...code.files.keys()], approval } : [];
  });
  const summarizers = untrustedSummarizers(host, site);
  const hooks = [...hub.items.values()].flatMap((item) =>
    item.kind === "hook" && isOn(hub, item.id) && !isApproved(host, hookApproval(root, item)) ? item : [],
  );
  const permissions = loadPermissions(site, new Disk(root), ANY_TOOL, warnings);
  const forRules = permissions?.allow.length && !permissions.targets ? [permissionsApproval(root, permissions)] : [];
  const allows = forRules.every((approval) => isApproved(host, approval)) ? [] : permissions!.allow;
  append(
    approvals,
    allows.length > 0 ? forRules : [],
    hooks.map((hook) => hookApproval(root, hook)),
    providers.map(approvalOf),
    [...skills, ...summarizers].map(({ approval }) => approval),
  );
  return { site, servers, providers, skills, summarizers, hooks, allows, approvals, warnings };
}

/** Approves them exactly as the user saw them, whatever the files say by now. */
export async function trust(host: Host, { site, approvals }: Untrusted): Promise<Problem[]> {
  const { errors } = await transact(host, "trust", () => {
    const workspace = new Store(host, site);
    return { hubs: [{ workspace, tasks: trustTask(workspace, approvals) }] };
  });
  return errors;
}
