import { spawnSync } from "node:child_process";

/** A failure that is the caller's to mend, and needs no stack trace. */
export class Refusal extends Error {}

function git(...args) {
  const { error, status, stdout, stderr } = spawnSync("git", args, { encoding: "utf8", maxBuffer: Infinity });
  if (error) throw new Refusal(`git could not be started (${error.code})`);
  if (status !== 0)
    throw new Refusal(
      stderr
        .trim()
        .split("\n")[0]
        .replace(/^fatal: /, ""),
    );
  return stdout;
}

export const isShallow = () => git("rev-parse", "--is-shallow-repository").trim() === "true";

const VERSION = /^v?(\d+\.\d+(?:\.\d+)?(?:[-+][\w.+-]+)?)$/;

export const versionIn = (name) => VERSION.exec(name)?.[1];

/** The version tags, by the commit that each is on. Of two on one commit, the higher counts. */
function tagsByCommit(prefix) {
  const format = "%(refname:strip=2) %(creatordate:short) %(objectname) %(*objectname)";
  const lines = git("-c", "versionsort.suffix=-", "tag", "--sort=version:refname", `--format=${format}`).split("\n");
  const tags = new Map();
  for (const [name, date, object, peeled] of lines.map((line) => line.split(" "))) {
    const version = name.startsWith(prefix) && versionIn(name.slice(prefix.length));
    if (version) tags.set(peeled || object, { version, date });
  }
  return tags;
}

const FOOTER = /^BREAKING[ -]CHANGE: *([^]*?)(?=\n\n|\n[\w-]+: |$(?![^]))/m;

function readCommit(record) {
  const [hash, parents, title, ...rest] = record.split("\n");
  const body = rest.join("\n").replaceAll("\r", "");
  const [, type, scope, bang, subject = title] = /^([a-z]+)(?:\(([^()]*)\))?(!)?[:：] *(.+)$/i.exec(title) ?? [];
  const note = FOOTER.exec(body)?.[1].replace(/\s+/g, " ").trim();
  return {
    hash,
    parents: parents.split(" ").filter(Boolean),
    title,
    type: title.startsWith('Revert "') ? "revert" : type?.toLowerCase(),
    scope: scope || undefined,
    subject,
    isBreaking: bang !== undefined || note !== undefined,
    note: note || undefined,
    reverts: /^This reverts commit ([\da-f]{40,64})/m.exec(body)?.[1],
  };
}

/** A commit and its revert cancel out. The newest is looked at first, so a revert of a revert leaves the change in. */
function withoutReverted(commits) {
  const left = new Map(commits.map((commit) => [commit.hash, commit]));
  for (const { hash, reverts } of commits) {
    if (left.has(hash) && left.delete(reverts)) left.delete(hash);
  }
  return [...left.values()];
}

/** The releases in a range, newest first. The first has no version: it holds what no tag has yet. */
export function readReleases({ range, path, tagPrefix }) {
  const revisions = ["--end-of-options", range, "--"];
  const log = git(
    "log",
    "-z",
    "--topo-order",
    "--no-show-signature",
    "--encoding=UTF-8",
    "--format=%H%n%P%n%s%n%b",
    ...revisions,
  );
  const commits = new Map(
    log
      .split("\0")
      .filter(Boolean)
      .map(readCommit)
      .map((commit) => [commit.hash, commit]),
  );
  const inPath = path && new Set(git("rev-list", "--full-history", ...revisions, path).split("\n"));
  const tags = tagsByCommit(tagPrefix);

  // A commit belongs to the oldest release that contains it, whatever its own date.
  const unreleased = { commits: [] };
  const releases = [];
  const releaseOf = new Map();
  for (const tagged of [...commits.keys()].filter((hash) => tags.has(hash)).reverse()) {
    const release = { ...tags.get(tagged), commits: [] };
    releases.unshift(release);
    const pending = [tagged];
    for (const hash of pending) {
      if (releaseOf.has(hash) || !commits.has(hash)) continue;
      releaseOf.set(hash, release);
      pending.push(...commits.get(hash).parents);
    }
  }
  for (const commit of commits.values()) {
    const isListed = commit.parents.length < 2 && (!inPath || inPath.has(commit.hash));
    if (isListed) (releaseOf.get(commit.hash) ?? unreleased).commits.push(commit);
  }
  return [unreleased, ...releases].map((release) => ({ ...release, commits: withoutReverted(release.commits) }));
}

/** The version that semantic versioning asks for after `last`. Before 1.0.0, a breaking change raises the minor number. */
export function nextVersion(last, commits) {
  if (commits.length === 0) return undefined;
  if (last === undefined) return "0.1.0";
  const [major, minor, patch = 0] = last.split(/[-+]/)[0].split(".").map(Number);
  if (/^[\d.]+-/.test(last)) return `${major}.${minor}.${patch}`;
  const isBreaking = commits.some((commit) => commit.isBreaking);
  if (isBreaking && major > 0) return `${major + 1}.0.0`;
  return isBreaking || commits.some(({ type }) => type === "feat")
    ? `${major}.${minor + 1}.0`
    : `${major}.${minor}.${patch + 1}`;
}
