import { codeOf, skillApproval, type Survey } from "../hub/callables/code.ts";
import type { Callable } from "../hub/callables/types.ts";
import type { Provider } from "../hub/load-providers.ts";
import { existingProject, possibleProject, type Site } from "../hub/locate.ts";
import { type NamedSummarizer, untrustedSummarizers } from "../hub/summarizers.ts";
import { type Approval, approvalsFor, isApproved, providerApproval } from "../hub/trust.ts";
import { sourceOf } from "../mcp/roster.ts";
import type { Source } from "../mcp/types.ts";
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
  approvals: Approval[];
  /** Skills that cannot be read, and so cannot be approved. */
  warnings: Problem[];
}

/** The project's servers, providers, callable skills and summarizers that Loadout would refuse to use. `inTools` are those of the tools' own files there. */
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
  append(
    approvals,
    providers.map(approvalOf),
    [...skills, ...summarizers].map(({ approval }) => approval),
  );
  return { site, servers, providers, skills, summarizers, approvals, warnings };
}

/** Approves them exactly as the user saw them, whatever the files say by now. */
export async function trust(host: Host, { site, approvals }: Untrusted): Promise<Problem[]> {
  const { errors } = await transact(host, "trust", () => {
    const workspace = new Store(host, site);
    return { hubs: [{ workspace, tasks: trustTask(workspace, approvals) }] };
  });
  return errors;
}
