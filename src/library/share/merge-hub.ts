import { unique } from "../../system/values.ts";
import { byName, type Content, differs, isExecutable, type Piece } from "../sources/content.ts";
import { definitionsIn, inTheWayOf, withoutTwins } from "./clashes.ts";
import { mergeFile } from "./merge-file.ts";

export interface MergedHub {
  /** What the hub is to hold. */
  files: Content;
  /** The other side's version of each file that could not be merged. */
  aside: Content;
  /** Files that one side deleted, and that stay because the other changed them. */
  spared: string[];
}

const skillOf = (name: string) => /^skills\/[^/]+\//.exec(name)?.[0];

/** A file keeps the mode that it has here, unless the other side made it executable or plain. */
function withMode(piece: Piece, was: Piece | undefined, ours: Piece | undefined, theirs: Piece | undefined): Piece {
  if (!ours || !theirs || piece.link !== undefined || ours.link !== undefined) return piece;
  const isNew = was ? isExecutable(was) !== isExecutable(theirs) : isExecutable(theirs);
  return { ...piece, mode: isNew && isExecutable(ours) !== isExecutable(theirs) ? theirs.mode : ours.mode };
}

/** The skills that one side deleted whole while the other changed them. Half of one would be of no use. */
function sparedSkills(was: Map<string, Piece>, deleting: Content, changing: Content): Set<string | undefined> {
  const left = new Set(deleting.map(({ name }) => skillOf(name)));
  const changed = changing.filter((piece) => differs(was.get(piece.name), piece)).map(({ name }) => skillOf(name));
  return new Set(changed.filter((skill) => skill !== undefined && !left.has(skill)));
}

/** A three-way merge of two versions of a hub. Without a base, nothing is taken to have been deleted. */
export function mergeHub(base: Content, local: Content, remote: Content): MergedHub {
  const sides = [byName(base), byName(local), byName(remote)] as const;
  const whole = new Set([...sparedSkills(sides[0], local, remote), ...sparedSkills(sides[0], remote, local)]);
  const merged: MergedHub = { files: [], aside: [], spared: [] };

  function settle(name: string, was?: Piece, ours?: Piece, theirs?: Piece): Piece | undefined {
    if (!ours || !theirs) {
      const only = (ours ?? theirs)!;
      if (!was) return only;
      const isChanged = differs(was, only);
      if (isChanged) merged.spared.push(name);
      return isChanged || whole.has(skillOf(name)) ? only : undefined;
    }
    if (ours.hash === theirs.hash || theirs.hash === was?.hash) return ours;
    if (ours.hash === was?.hash) return theirs;
    const { piece, isClean } = mergeFile(was, ours, theirs);
    if (!isClean) merged.aside.push(mergeFile(was, theirs, ours).piece);
    return piece;
  }

  for (const name of unique([...sides[1].keys(), ...sides[2].keys()])) {
    const [was, ours, theirs] = sides.map((side) => side.get(name));
    const piece = settle(name, was, ours, theirs);
    if (piece) merged.files.push(withMode(piece, was, ours, theirs));
  }
  return fitTogether(merged, local, remote);
}

/** Where files of the two sides clash, what the hub has already stays in use. */
function fitTogether({ files, aside, spared }: MergedHub, local: Content, remote: Content): MergedHub {
  const had = byName(local);
  const held = files.filter(({ name }) => had.has(name));
  const isInTheWay = inTheWayOf(held, remote);
  const earlier = definitionsIn(local);
  const winners = new Map(
    held.flatMap((piece) => [...definitionsIn([piece])].filter(([id]) => earlier.get(id)?.file === piece.name)),
  );
  const others = byName(aside);
  const fitting = files.flatMap((piece) => {
    if (!differs(had.get(piece.name), piece)) return piece;
    const isBlocked = !had.has(piece.name) && isInTheWay(piece);
    const { rest, isContested } = isBlocked ? { isContested: true } : withoutTwins(piece, winners);
    if (isContested && !others.has(piece.name)) others.set(piece.name, piece);
    return rest ?? [];
  });
  return { files: fitting, aside: [...others.values()], spared };
}
