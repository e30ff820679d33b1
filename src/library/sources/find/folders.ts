import { isSafeName, slug } from "../../../hub/items.ts";
import { reasonToWithhold } from "../../../hub/skills.ts";
import { checkSize } from "../../../system/disk.ts";
import { readPage } from "../../../system/edit/frontmatter.ts";
import { LoadoutError, type Problem } from "../../../system/errors.ts";
import { inMegabytes, LIMITS } from "../../../system/limits.ts";
import { type Content, isSkillFile, pieceOf } from "../content.ts";
import { factsIn } from "../header.ts";
import { childOf, isUnder, pathBelow, type SourceFile, type SourceTree } from "../tree.ts";
import { isPlainName, type Offer } from "./offer.ts";
import { pluginAt } from "./plugins.ts";

const LFS_POINTER = "version https://git-lfs.github.com/spec/";
const NO_BYTES = Buffer.alloc(0);

/** A link that leaves the folder, but not the source, would lead nowhere in the hub, so it arrives as what it leads to. */
function filesIn(tree: SourceTree, folder: string, notes: Problem[]): Map<string, SourceFile> {
  const files = new Map<string, SourceFile>();
  const refuse = (excess: string) => new LoadoutError("limit", `the folder ${excess}`);
  let size = 0;
  const take = (name: string, file: SourceFile) => {
    checkSize(file.size, LIMITS.skillFileBytes, childOf(folder, name));
    files.set(name, file);
    size += file.size;
    if (files.size > LIMITS.filesPerSkill) throw refuse(`has more than ${LIMITS.filesPerSkill} files`);
    if (size > LIMITS.skillBytes) throw refuse(`is larger than ${inMegabytes(LIMITS.skillBytes)}`);
    if (name.split("/").length > LIMITS.folderDepth)
      throw refuse(`is nested more than ${LIMITS.folderDepth} levels deep`);
  };
  const listed = tree.below(folder).map((path) => ({ ...tree.files.get(path)!, name: pathBelow(folder, path) }));
  const asTreeFiles = listed.map((file) => ({ ...file, hash: "", exact: "" }));
  for (const file of asTreeFiles) {
    const path = childOf(folder, file.name);
    // Codex skips a skill whose SKILL.md is a link.
    if (file.link === undefined || !(reasonToWithhold(file, asTreeFiles) || isSkillFile(file.name))) {
      take(file.name, file);
      continue;
    }
    const real = tree.real(path);
    const behind = isUnder(real, folder) ? [] : [real, ...tree.below(real)].filter((one) => tree.file(one));
    tree.countCopy(path, behind);
    for (const one of behind) take(file.name + one.slice(real.length), tree.file(one)!);
    const outcome = behind.length > 0 ? `it arrives as a copy of ${real}` : "it is left out";
    notes.push({ path, message: `this link cannot work in the hub, so ${outcome}` });
  }
  return files;
}

function folderContent(tree: SourceTree, folder: string, notes: Problem[]): Content {
  const files = filesIn(tree, folder, notes);
  for (const [path, reason] of tree.gaps)
    if (isUnder(folder, path)) notes.push({ path, message: `left out: ${reason}` });
  return [...files].flatMap(([name, file]) => {
    const path = childOf(folder, name);
    const message = reasonToWithhold(pieceOf(name, NO_BYTES), []);
    if (message) notes.push({ path, message });
    const piece = message ? undefined : pieceOf(name, file.bytes(), file.mode, file.link);
    if (piece?.bytes.toString("latin1", 0, LFS_POINTER.length) === LFS_POINTER) {
      const hint = "Clone the repository with Git LFS, and add that folder.";
      notes.push({ path, message: "this is a Git LFS pointer, and not the file itself", hint });
    }
    return piece ?? [];
  });
}

export const skillFileIn = (tree: SourceTree, folder: string) =>
  tree.below(folder).find((path) => isSkillFile(pathBelow(folder, path)));

/** Tools go by the name in SKILL.md, and some insist that the folder has it too. */
export function skillOffer(tree: SourceTree, folder: string): Offer {
  const file = skillFileIn(tree, folder);
  if (file === undefined) throw new LoadoutError("invalid", "there is no SKILL.md here");
  const text = tree.text(file);
  if (text.trim() === "") throw new LoadoutError("invalid", "its SKILL.md is empty");
  const facts = factsIn(readPage(text).fields);
  const own = tree.nameOf(folder);
  const name = facts.name && isPlainName(facts.name) ? facts.name : isSafeName("skill", own) ? own : slug(own);
  const plugin = pluginAt(tree, folder);
  return {
    kind: "skill",
    name,
    path: folder,
    description: facts.description,
    version: facts.version ?? plugin?.version,
    plugins: plugin ? [plugin.name] : [],
    read(notes) {
      if (folder !== "" && name !== own)
        notes.push({ path: file, message: `its name, ${name}, differs from its folder; it is kept as skill/${name}` });
      return folderContent(tree, folder, notes);
    },
  };
}

export function pluginOffer(tree: SourceTree, root: string): Offer {
  const plugin = pluginAt(tree, root);
  return {
    kind: "plugin",
    name: slug(plugin?.name ?? tree.nameOf(root)),
    path: root,
    description: "the files that the plugin's hooks and servers run",
    version: plugin?.version,
    plugins: [],
    read: (notes) => folderContent(tree, root, notes),
  };
}
