import { join } from "node:path";
import { copyFolder, isUnpinned, TEAM, TEAM_FOLDER, TEAM_IGNORE_FILE, teamHash } from "../../hub/team/pins.ts";
import { hashAt } from "../../sync/run/writer.ts";
import { plainTask, type Task } from "../../sync/task.ts";
import type { Store } from "../../sync/workspace.ts";
import { LoadoutError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { under } from "../../system/paths.ts";
import { type Content, type Piece, pieceOf } from "../sources/content.ts";
import { fileWrite, piecesIn, writesBetween } from "../sources/writes.ts";

function ignoreAll(copies: Content[]): Piece {
  const hashes = copies.map((content) => `# ${teamHash(content)}\n`).join("");
  return pieceOf(TEAM_IGNORE_FILE, Buffer.from(`# \`loadout install\` fetches this folder.\n${hashes}*\n`));
}

/** A project could make it a link to a folder of its own, whose files would then be replaced. */
function realCopy({ site, disk }: Store, index: number): string {
  const [path, real] = [copyFolder(site, index), copyFolder({ dir: disk.real(site.dir) }, index)];
  if (disk.real(path) === real) return real;
  throw new LoadoutError("outside", "the team hub's copy cannot be kept behind a link", {
    path,
    hint: "Delete the link.",
  });
}

/** What lies in each place for a team hub, whether or not it is as pinned. */
export const readCopies = (store: Store): Content[] =>
  Array.from({ length: LIMITS.teamHubs }, (_, index) => piecesIn(realCopy(store, index), isUnpinned).files);

export function copiesTask(store: Store, wanted: Content[]): Task[] {
  const writes = readCopies(store).flatMap((present, index) =>
    writesBetween(present, wanted[index] ?? [], (name) => under(realCopy(store, index), name)),
  );
  if (writes.length === 0) return [];
  const path = join(store.site.dir, TEAM_FOLDER);
  const folder = store.disk.real(path);
  const target = under(folder, TEAM_IGNORE_FILE);
  const expected = hashAt(target);
  // Written each time, and last: a running daemon watches the folder, and not each file in it.
  writes.push(wanted.length > 0 ? fileWrite(target, ignoreAll(wanted), expected) : { target, expected });
  const action = wanted.length === 0 ? "delete" : expected ? "update" : "create";
  // A copy that a power cut spoiled fails its hash, and is fetched again.
  return [plainTask(store, TEAM, { path, folder, action, writes, isRestorable: true })];
}
