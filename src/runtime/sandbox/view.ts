import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { HUB_FOLDER, userSite } from "../../hub/locate.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { follow, namesInFolder, statsOf } from "../../system/looking.ts";
import { ancestors, isWithin } from "../../system/paths.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { unique } from "../../system/values.ts";
import { type Access, accessTo, isInAny, makeIfMissing, type Rules } from "./access.ts";
import { hubContents } from "./hub-contents.ts";
import type { Confinement } from "./types.ts";

const SYSTEM = [
  ..."/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /gnu/store /snap /home/linuxbrew".split(" "),
  ..."/run/current-system /var/lib/ca-certificates /var/cache/fontconfig".split(" "),
  ..."/System /Library /Applications /private/var/db/timezone /private/var/select".split(" "),
];
/** Root owns these, and so could read them with no capability. */
const SYSTEM_SECRETS = ["shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private"].map((name) => `/etc/${name}`);

/** The files as a skill sees them. */
export interface View {
  rules: Rules;
  /** The links by which the paths of the rules are reached, with their text. */
  links: Map<string, string>;
  /** A mount stays with a file that is replaced, so a process is stale once one of these is another. */
  watched: string[];
  warnings: string[];
  /** Writable folders that cannot be renamed, since a rule names a path below them. */
  pinned?: Set<string>;
}

/** A project's link must not turn a permission for `out` into one for `~/.ssh`. */
function withinProject({ item, project }: Confinement, paths: string[], warnings: string[]): string[] {
  return paths.filter((path) => {
    if (!isWithin(project, path) || isWithin(follow(project), follow(path))) return true;
    warnings.push(`${item} may not use ${path}, which leads out of the project: declare ${follow(path)} itself`);
    return false;
  });
}

/** `programs` are the paths of the SDK and the interpreter. */
export async function viewFor(host: Host, spec: Confinement, programs: string[]): Promise<View> {
  const view: View = { rules: new Map(), links: new Map(), watched: [], warnings: [] };
  const { rules } = view;
  const reach = (paths: string[]) => paths.map((path) => follow(path, view.links));
  const set = (paths: string[], access: Access) => paths.forEach((path) => statsOf(path) && rules.set(path, access));
  const real = (paths: string[]) => paths.map((path) => follow(path));

  const [home, state, hubDir] = reach([host.home, stateFolder(host), spec.hubDir]) as [string, string, string];
  const declared = (paths: string[]) =>
    reach(withinProject(spec, paths, view.warnings)).filter((path) => !isWithin(state, path));
  const [read, write] = [declared(spec.permissions.read), declared(spec.permissions.write)];
  write.forEach(makeIfMissing);
  mkdirSync(state, { recursive: true, mode: OWNER_ONLY.folder });

  const hubs = unique(real([spec.hubDir, userSite(host).dir, join(spec.project, HUB_FOLDER)]));
  const contents = await Promise.all(hubs.map((dir) => hubContents(host, dir)));
  const folders = reach([spec.folder, ...spec.roots.filter((root) => root !== spec.hubDir)]);
  const hubCode = !spec.type || isWithin(hubDir, home) ? [] : reach(contents[0]!.code);
  const nodeFiles = (folder: string) => [join(folder, "node_modules"), join(folder, "package.json")];
  const packages =
    !spec.type || spec.type === "python" ? [] : reach(unique(folders.flatMap(ancestors)).flatMap(nodeFiles));

  const system = reach(SYSTEM);
  set(system, "read");
  const personal = [home, ...hubs, follow(spec.project)].filter((path) => !system.some((top) => isWithin(path, top)));
  set([...personal, ...real(SYSTEM_SECRETS)], "none");
  const code = [...folders, ...hubCode, ...packages, ...reach(programs)];
  set([...code, ...read], "read");
  // Whatever lies in a folder that it may write is writable, but for what Loadout or git would later run.
  for (const path of rules.keys()) if (isInAny(write, path)) rules.delete(path);
  set(write, "write");
  const runLater = [...hubs, ...code, ...real(write.map((path) => join(path, ".git")))];
  set(
    runLater.filter((path) => !write.includes(path) && accessTo(rules, path) === "write"),
    "read",
  );

  const isOwnFile = (path: string) =>
    dirname(path) !== hubDir && dirname(path) !== join(hubDir, "skills") && folders.includes(follow(dirname(path)));
  const secrets = [
    ...real(contents.flatMap((hub) => hub.secrets)),
    ...real(contents.flatMap((hub) => hub.likelySecrets.filter((path) => !isOwnFile(path)))),
  ];
  // Logins and keys are kept in the home folder's hidden entries, which a permission opens only by their name.
  const hidden = namesInFolder(home).filter((name) => name.startsWith(".") || name === "Library");
  const logins = accessTo(rules, home) === "none" ? [] : real(hidden.map((name) => join(home, name)));
  const closed = [...secrets, ...logins.filter((path) => !code.includes(path))].filter(
    (path) => ![...read, ...write, ...folders].includes(path) && accessTo(rules, path) !== "none",
  );
  set([...closed, state], "none");
  view.watched = unique([...folders.slice(0, 1), ...read, ...write, ...closed]);
  await spec.amend?.(view);
  return view;
}
