import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, resolve, win32 } from "node:path";
import { unescape } from "node:querystring";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Site } from "../../hub/locate.ts";
import type { Origin } from "../../hub/origin.ts";
import { MASK, maskText } from "../../hub/tokens.ts";
import { LoadoutError } from "../../system/errors.ts";
import { expandHome, type Host, shortenHome, typedPath } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { defined } from "../../system/values.ts";
import { innerPath } from "./tree.ts";

/** A source as the user typed it. A bare web address may be a site or a repository, and only asking it tells which. */
export interface Address extends Origin {
  mayBeGit?: boolean;
}

export const ARCHIVE = /\.(?:zip|skill|tar\.gz|tgz|tar)$/i;
const ITEM_FILE = /\.(?:md|mdc|toml|jsonc?|ya?ml)$/i;
const SCP = /^(?:\w[\w.-]*@)?\w[\w.-]+:(?!:|\/\/)./;
const GIT_URL = /^(?:https?|ssh|git):\/\/[^-/]|^file:\/\//i;
const FORGES = /^(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/;
const FORMS =
  "A source is a folder, an archive, a git URL, OWNER/REPO[/PATH][@REF], a site's address, mcp:NAME or builtin:NAME.";

/** The skills that come with Loadout. A folder of this name is locked as `./builtin`, so the two cannot be confused. */
export const BUILTIN = "builtin";

export const github = (repository: string) => `https://github.com/${repository.replace(/\.git$/, "")}.git`;

export const isPath = ({ type, source }: Origin) =>
  type !== "registry" && !/^[a-z][\w+.-]+:\/\//i.test(source) && !SCP.test(source);

/** The file or folder on this machine that a source is, if it is one. */
export function localPath(host: Host, site: Site, origin: Origin): string | undefined {
  if (origin.source === BUILTIN) return join(dirname(host.program[1]), "..", "skills");
  if (isPath(origin)) return resolve(site.root ?? site.dir, expandHome(host, origin.source));
  if (!/^file:/i.test(origin.source)) return undefined;
  try {
    return fileURLToPath(origin.source);
  } catch (cause) {
    throw new LoadoutError("invalid", "this file: address names no path on this machine", { cause });
  }
}

/** A lock or a marketplace can say anything, and git takes some words for options and some for programs to run. */
export function checkGitOrigin(origin: Origin): void {
  const { source, ref } = origin;
  const isKnown = isPath(origin) || GIT_URL.test(source) || SCP.test(source);
  if (!isKnown || /^-|^[^/]*::|^[^/]*\/\/[^/]*@-|\p{Cc}/u.test(source))
    throw new LoadoutError("invalid", "refused: this is not an address that git may be given", { hint: FORMS });
  if (ref !== undefined && /^[-+]|[\s\p{Cc}:^~?*[\\]|\.\.|@\{/u.test(ref))
    throw new LoadoutError("invalid", `refused: ${JSON.stringify(ref)} is not a branch, a tag or a commit`);
}

export function withoutCredentials(source: string): string {
  const url = /^(?:https?|ssh|git):\/\//i.test(source) ? URL.parse(source) : null;
  if (!url) return source;
  url.password = "";
  if (url.protocol !== "ssh:") url.username = "";
  const isKey = ([name, value]: [string, string]) =>
    /sig|^x-(?:amz|goog)-/i.test(name) || maskText(`${name}=${value}`).includes(MASK);
  for (const [name] of [...url.searchParams].filter(isKey)) url.searchParams.delete(name);
  return url.href;
}

export const holdsCredentials = (source: string) =>
  ![source, URL.parse(source)?.href].includes(withoutCredentials(source));

/** Equal for two spellings of one source, such as a repository's https and ssh addresses. */
export function sourceKey(host: Host, site: Site, origin: Origin): string {
  const local = localPath(host, site, origin);
  if (local !== undefined) return existsSync(local) ? realpathSync(local) : local;
  const address = withoutCredentials(origin.source);
  const plain = SCP.test(address) ? address.replace(":", "/") : address.replace(/^\w+:\/\//, "");
  const key = plain.replace(/^[^/]*@/, "").replace(/(?:\.git)?(?<!\/)\/*$/, "");
  return key.startsWith("github.com/") ? key.toLowerCase() : key;
}

/** For people: a GitHub repository goes by `owner/repo`. */
export function describeSource({ source, type }: Origin): string {
  if (type === "registry") return `mcp:${source}`;
  return /^https:\/\/github\.com\/([^/]+\/[^/]+)\.git$/.exec(source)?.[1] ?? withoutCredentials(source);
}

/** What `add` takes to reach a source again from anywhere. */
export function asArgument(host: Host, site: Site, origin: Origin): string {
  const address = isPath(origin) && origin.source !== BUILTIN ? localPath(host, site, origin)! : describeSource(origin);
  const inner = origin.path && origin.type !== "registry" ? `#${origin.path}` : "";
  return address + (origin.ref ? `@${origin.ref}` : "") + inner;
}

/** With `/` separators on every system. */
export function pathFrom(platform: NodeJS.Platform, folder: string, path: string): string {
  const paths = platform === "win32" ? win32 : posix;
  return paths.relative(folder, path).split(paths.sep).join("/");
}

/** How a lock names a local path: from the project's root if it is in there or was typed as a relative one. */
function lockedPath(host: Host, { root }: Site, path: string, typed: string): string {
  const isUrl = typed.startsWith("file:");
  // An address means the same to everyone who can reach it, which a path from `~` would not.
  if (isUrl && root !== undefined && !isWithin(root, path)) return pathToFileURL(path).href;
  const isRelative = !isAbsolute(expandHome(host, typed)) && !isUrl;
  if (root === undefined || !(isRelative || isWithin(root, path)) || isAbsolute(relative(root, path)))
    return shortenHome(host, path);
  const steps = pathFrom(host.platform, root, path);
  return /^\.\.(?:\/|$)/.test(steps) ? steps : `./${steps}`;
}

function localAddress(host: Host, site: Site, typed: string, path: string, ref?: string): Address {
  const at = (type: Origin["type"], where = path) => ({ type, source: lockedPath(host, site, where, typed), ref });
  if (!statSync(path).isDirectory()) {
    const marketplace = basename(dirname(path)) === ".claude-plugin";
    if (marketplace) return at("folder", dirname(dirname(path)));
    if (/^skill\.md$/i.test(basename(path))) return at("folder", dirname(path));
    return at(ARCHIVE.test(path) ? "archive" : "file");
  }
  const has = (name: string) => existsSync(join(path, name));
  const isBare = ["HEAD", "objects", "refs"].every(has);
  return at(isBare || ref !== undefined || (typed.startsWith("file:") && has(".git")) ? "git" : "folder");
}

function webAddress(text: string, ref?: string): Address {
  const url = URL.parse(text);
  if (!url) throw new LoadoutError("usage", "this is not a valid address", { hint: FORMS });
  const isForge = FORGES.test(url.hostname);
  const page = /^(\/[^/]+\/[^/]+|\/.+(?=\/-\/))(?:\/-)?\/(?:tree|blob)\/([^/]+)\/?(.*)$/.exec(url.pathname);
  const repository = (path: string) => new URL(`${path.replace(/(?:\.git)?(?<!\/)\/*$/, "")}.git`, url).href;
  if (page && (isForge || url.pathname.includes("/-/"))) {
    const [branch, path] = page.slice(2).map((part) => unescape(part));
    return { type: "git", source: repository(page[1]!), ref: branch, path };
  }
  if (ARCHIVE.test(url.pathname)) return { type: "archive", source: url.href };
  if (/\.git\/?$/.test(url.pathname)) return { type: "git", source: url.href, ref };
  if (url.pathname.includes("/.well-known/"))
    return { type: "site", source: new URL(url.pathname.replace(/\.well-known\/.*/, ""), url).href };
  if (ITEM_FILE.test(url.pathname) && !(isForge && url.pathname.split("/").length < 4))
    return { type: "file", source: url.href };
  if (isForge) return { type: "git", source: repository(url.pathname), ref };
  return ref ? { type: "git", source: url.href, ref } : { type: "site", source: url.href, mayBeGit: true };
}

function addressOf(host: Host, site: Site, text: string): Address {
  const pathOf = (typed: string) =>
    typed.startsWith("file:") ? localPath(host, site, { type: "folder", source: typed })! : typedPath(host, typed);
  // An `@` before the path starts belongs to a login.
  const [, base = text, ref] = /^((?:\w+:\/\/[^/]*\/|[^/][^/:]*:(?!\/\/)|(?![^/]*:)).*?[^/])@([^@]+)$/.exec(text) ?? [];
  if (/^https?:\/\//i.test(text)) return ARCHIVE.test(text) ? webAddress(text) : webAddress(base, ref);
  if (base.startsWith("mcp:")) return { type: "registry", source: base.slice("mcp:".length), ref };
  const [isBuiltin, path] = /^builtin(?::(.*))?$/i.exec(text) ?? [];
  if (isBuiltin) return { type: "folder", source: BUILTIN, path };
  if (existsSync(pathOf(text))) return localAddress(host, site, text, pathOf(text));
  if (existsSync(pathOf(base))) return localAddress(host, site, base, pathOf(base), ref);
  const short = /^(?:github:|github\.com\/)?(\w[\w-]*\/[\w.-]+)(?:\/(.*))?$/.exec(base);
  if (short && !ARCHIVE.test(base)) return { type: "git", source: github(short[1]!), ref, path: short[2] };
  if (isPath({ type: "git", source: base }) || base.startsWith("file:"))
    throw new LoadoutError("invalid", "there is no such file or folder", { path: text, hint: FORMS });
  return { type: "git", source: base, ref };
}

/** Any form may end in `@REF`, and then in `#PATH` for a part of it. */
export function parseAddress(host: Host, site: Site, typed: string): Address {
  const text = typed.trim();
  if (text === "") throw new LoadoutError("usage", "the source is empty", { hint: FORMS });
  const isWhole = existsSync(typedPath(host, text));
  const [, base = text, inner] = (isWhole ? undefined : /^([^#]+)#(.*)$/.exec(text)) ?? [];
  const address = addressOf(host, site, base);
  const path = innerPath(address.path || inner || "").replace(/(?:^|\/)(?:skill\.md|\.claude-plugin\/\w+\.json)$/i, "");
  return defined({ ...address, path: path || undefined });
}
