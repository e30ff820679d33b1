import { resolve } from "node:path";
import { realIfThere, type Site } from "../../hub/locate.ts";
import type { Origin } from "../../hub/origin.ts";
import { type Policy, refusalBy } from "../../hub/team/policy.ts";
import { matchesSteps } from "../../hub/team/server-patterns.ts";
import type { LoadoutError } from "../../system/errors.ts";
import { expandHome, type Host } from "../../system/host.ts";
import { BUILTIN, describeSource, localPath } from "../sources/address.ts";

/** A source as its sort and the steps to it, the same for each spelling. None where it cannot be told for sure. */
type Steps = string[] | undefined;

const USUAL_PORTS = /^(?:22|80|443|9418)?$/;

const onMachine = (path: string): Steps => ["path", ...realIfThere(path).split(/[\\/]/).filter(Boolean)];

function onHost(name: string, port: string, path: string): Steps {
  const host = name.toLowerCase().replace(/^www\.(?=github\.com)|\.$/g, "");
  const plain = (host === "github.com" ? path.toLowerCase() : path).replace(/(?:\.git)?(?<!\/)\/*$/, "");
  const steps = plain.split("/").filter(Boolean);
  // Git, ssh and a server each resolve these in their own way.
  if (steps.some((step) => /^\.\.?$|[\\;]|%(?:2e|2f|5c|25)/i.test(step))) return undefined;
  return ["host", host, USUAL_PORTS.test(port) ? "" : port, ...steps];
}

/** Only a plain login may stand before the host, so that no other reader of the address can find another host in it. */
const REMOTE =
  /^(?:[a-z+]+:\/\/(?:[\w.~%:+=-]*@)?([\w.*-]+)(?::(\d+|\*))?(\/[^?#]*|)(?:\?[^#]*)?|(?:[\w.-]+@)?([\w.*-]+):(?!\/\/)([^?#@]*))$/i;

function remoteSteps(address: string): Steps {
  const [, name, port = "", path = "", scpName, scpPath = ""] = REMOTE.exec(address) ?? [];
  if (scpName) return onHost(scpName, "", scpPath);
  return name === undefined ? undefined : onHost(name, port, path);
}

function stepsOf(host: Host, site: Site, origin: Origin): Steps {
  if (origin.source === BUILTIN) return [BUILTIN];
  if (origin.type === "registry") return ["mcp", ...origin.source.split("/")];
  const local = localPath(host, site, origin);
  return local === undefined ? remoteSteps(origin.source) : onMachine(local);
}

function patternSteps(host: Host, site: Site, typed: string): Steps {
  // As in a source.
  const pattern = typed.replace(/^github:/, "github.com/");
  if (/^\*+$/.test(pattern)) return [];
  if (pattern === BUILTIN) return [BUILTIN];
  if (pattern.startsWith("mcp:")) return ["mcp", ...pattern.slice("mcp:".length).split("/")];
  if (/^(?:[.~/]|[a-z]:\\|file:)/i.test(pattern)) {
    const [, fixed = "", rest = ""] = /^(.*?)((?:\/[^/]*\*.*)?)$/.exec(pattern.replace(/^file:\/\//i, ""))!;
    const start = onMachine(resolve(site.root ?? site.dir, expandHome(host, fixed || "/")))!;
    return [...start, ...rest.split("/").filter(Boolean)];
  }
  if (/^[^/]*:(?!\d+(?:\/|$)|\*\/)/.test(pattern)) return remoteSteps(pattern);
  // As in a source, OWNER/REPO is on GitHub.
  return remoteSteps(`https://${/^[^/]*[.:]/.test(pattern) ? "" : "github.com/"}${pattern}`);
}

/** A pattern allows the source that it names, and all that lies below it. */
export function sourceRefusal(host: Host, site: Site, policies: Policy[], origin: Origin): LoadoutError | undefined {
  const steps = stepsOf(host, site, origin);
  const allows = (pattern: string) => {
    const wanted = patternSteps(host, site, pattern);
    return wanted && steps && matchesSteps(wanted.at(-1) === "**" ? wanted : [...wanted, "**"], steps);
  };
  const policy = policies.find(({ sources }) => sources && !sources.some(allows));
  const advice = policy?.sources!.some((pattern) => /\/[^/]*[^/]@[^/]*$|#/.test(pattern))
    ? "A pattern names a whole repository, without @REF or #PATH."
    : "Ask whoever keeps that file to add it.";
  return policy && refusalBy(policy, "sources", describeSource(origin), advice);
}
