import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { FOLDERS } from "../../hub/items.ts";
import { HUB_FOLDER, realIfThere, type Site } from "../../hub/locate.ts";
import type { Origin } from "../../hub/origin.ts";
import { PASS_FILE } from "../../hub/secret-files.ts";
import { looksLikeSettings, SETTINGS_FILE } from "../../hub/settings-file.ts";
import { reasonToWithhold } from "../../hub/skills.ts";
import { isUnpinned, type Pin, teamHash } from "../../hub/team/pins.ts";
import { OWNED_FILE } from "../../sync/ledger.ts";
import { checkSize } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { shellWord } from "../../system/shell-words.ts";
import { sumBy } from "../../system/values.ts";
import { BUILTIN, holdsCredentials, localPath, parseAddress } from "../sources/address.ts";
import { type Content, pieceOf } from "../sources/content.ts";
import type { Fetcher } from "../sources/fetch/fetcher.ts";
import { tooMuch } from "../sources/limits.ts";
import type { Session } from "../sources/session.ts";
import { childOf, pathBelow, type SourceTree } from "../sources/tree.ts";
import { isShared } from "../sources/upstream.ts";

/** One version of a team hub. */
export interface Edition {
  content: Content;
  commit?: string;
  /** The files that were not taken, and why. */
  left: [name: string, reason: string][];
}

const HUB_ENTRIES = [SETTINGS_FILE, ...Object.values(FOLDERS)];

/** `from` is the folder that a relative path starts in. */
export function teamOrigin(host: Host, site: Site, typed: string, from: string): Origin {
  if (holdsCredentials(typed.trim()))
    throw new LoadoutError("invalid", "the address of a team hub must not hold credentials, since it is tracked", {
      hint: "Take them out, and give git a credential helper or an ssh key.",
    });
  const { mayBeGit, ...origin } = parseAddress({ ...host, cwd: from }, site, typed);
  if (mayBeGit) return { ...origin, type: "git" };
  if (origin.type === "git" || (origin.type === "folder" && origin.source !== BUILTIN)) return origin;
  throw new LoadoutError("invalid", "a team hub is a git repository or a folder");
}

function editionIn(tree: SourceTree, path = ""): Edition {
  const has = (folder: string, name: string) =>
    tree.file(childOf(folder, name)) ?? tree.isFolder(childOf(folder, name));
  const inner = childOf(path, HUB_FOLDER);
  const root = tree.real(!has(path, SETTINGS_FILE) && has(inner, SETTINGS_FILE) ? inner : path);
  if (!HUB_ENTRIES.some((name) => has(root, name)))
    throw new LoadoutError("invalid", `this is no hub: it has no ${SETTINGS_FILE} and no folder of items`, {
      hint: "Name the hub's folder in it with #PATH.",
    });
  const files = tree.below(root).flatMap((one) => {
    const name = pathBelow(root, one);
    const isLeft = name.startsWith(".") || name === OWNED_FILE || name.split("/").some(isUnpinned);
    return isLeft ? [] : { name, file: tree.files.get(one)! };
  });
  const misnamed = files.find(looksLikeSettings);
  if (misnamed && !has(root, SETTINGS_FILE))
    throw new LoadoutError("invalid", `a team hub's settings are not read from ${misnamed.name}`, {
      hint: `Rename it to ${SETTINGS_FILE}.`,
    });
  if (files.length > LIMITS.filesPerSkill || sumBy(files, ({ file }) => file.size) > LIMITS.skillBytes)
    throw tooMuch(`has more than the ${LIMITS.filesPerSkill} files or ${inMegabytes(LIMITS.skillBytes)} of a team hub`);
  for (const { name, file } of files) checkSize(file.size, LIMITS.skillFileBytes, name);
  const all = files.map(({ name, file }) => pieceOf(name, file.bytes(), file.mode & 0o100 ? 0o755 : 0o644, file.link));
  const left = all.flatMap((piece): Edition["left"] => {
    const reason = basename(piece.name) === PASS_FILE ? "a pass file is not copied" : reasonToWithhold(piece, all);
    return reason ? [[piece.name, reason.replace("the skill's folder", "the team hub")]] : [];
  });
  const names = new Set(left.map(([name]) => name));
  const gaps = [...tree.gaps].filter(([name]) => name.startsWith(root) && !isUnpinned(basename(name)));
  return { content: all.filter(({ name }) => !names.has(name)), commit: tree.commit, left: [...left, ...gaps] };
}

export const latestEdition = async (fetcher: Fetcher, origin: Origin) => {
  const fetched = await fetcher.open(origin);
  return editionIn(fetched.tree, fetched.origin.path);
};

/** Exactly what a pin names. A folder that is a repository still has that in its history. */
export async function pinnedEdition(fetcher: Fetcher, origin: Origin, { commit, hash }: Pin): Promise<Edition> {
  const verified = async (from: Origin) => {
    const edition = await latestEdition(fetcher, from);
    if (teamHash(edition.content) === hash) return { ...edition, commit };
    throw new LoadoutError("invalid", "what the source has does not match the hash in the lock, so it was not taken", {
      hint: "If the source is meant to have changed, `loadout update team` shows how.",
    });
  };
  const first = verified({ ...origin, commit });
  if (origin.type !== "folder" || commit === undefined) return first;
  return first.catch(() => verified({ ...origin, type: "git", commit }).catch(() => first));
}

/** A bare repository is a remote like any other. The `.git` of a working folder only looks like one. */
const isBare = (folder: string) =>
  basename(realIfThere(folder)) !== ".git" &&
  ["HEAD", "objects", "refs"].every((name) => existsSync(join(folder, name)));

/** Anyone can write a project's `extends`, so a private folder is read only if the pin shows that its author knew it. */
export async function refusePrivate(session: Session, fetcher: Fetcher, origin: Origin, pin?: Pin): Promise<void> {
  const { host, site } = session.workspace;
  const local = site.root === undefined ? undefined : localPath(host, site, origin);
  if (local === undefined || (origin.type === "git" && isBare(local)) || isShared(session, local, origin.path)) return;
  if (pin && (await pinnedEdition(fetcher, origin, pin).catch(() => undefined))) return;
  throw new LoadoutError("untrusted", "extends names a private folder of this machine, which was not read", {
    path: local,
    hint: `If it is meant to come into the project, run \`loadout hub extend ${shellWord(local)}\`.`,
  });
}
