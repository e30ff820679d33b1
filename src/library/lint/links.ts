import { dirname, join, posix } from "node:path";
import { unescape } from "node:querystring";
import type { Item, Skill } from "../../hub/items.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { cached } from "../../system/values.ts";
import { quote, type Remark } from "./finding.ts";

const INLINE_CODE = /(?<!`)(`{1,3})(?!`)(.{1,500}?)\1/g;
const LINK =
  /\]\(\s{0,4}(?:<([^<>]{1,500})>|((?:[^\s()]|\([^\s()]{0,100}\)){1,500}))(?:\s{1,4}["'][^)]{0,200})?\)|^ {0,3}\[(?!\^)[^\]]{1,200}\]: {1,4}(\S{1,500}\.\w{1,8})\s*$/g;
/** An address, an anchor, a template's blank, or a word such as `url` that stands for one. */
const NO_FILE = /^(?:[a-z][\w+.-]*:|[#/~]|www\.)|[{}$*<>…]|\.\.\.|^[^./]*$|(?:^|\/)path\/to\//i;
const OWN_FILE = /^(?:\.\/)?(scripts|references|assets)\/[\w./-]+\.\w+$/;

/** For each line of Markdown, whether it is part of a fenced block of code. */
export function fencedLines(lines: string[]): boolean[] {
  let open: string | undefined;
  return lines.map((line) => {
    const [, fence, rest = ""] = /^[\s>]*(`{3,}|~{3,})([^]*)/.exec(line) ?? [];
    if (fence === undefined || rest.includes("`")) return open !== undefined;
    if (open === undefined) open = fence;
    else if (fence.startsWith(open) && rest.trim() === "") open = undefined;
    return true;
  });
}

function linksIn(line: string): string[] {
  const matches = line.includes("]") ? line.replace(INLINE_CODE, "code").matchAll(LINK) : [];
  const targets = [...matches].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  return targets.filter((target) => !NO_FILE.test(target)).map((target) => unescape(target.replace(/[#?].*/, "")));
}

/** Says what is wrong with a link, if anything. */
type Judge = (target: string) => string | undefined;

const namesCache = new WeakMap<Skill, Map<string, string>>();

/** A skill's files and folders, by their names in small letters as well as by their own. */
const namesIn = (skill: Skill) =>
  cached(namesCache, skill, () => {
    const paths = skill.files.flatMap(({ name }) =>
      name.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/")),
    );
    const names = new Map([".", ...paths].map((path) => [path.toLowerCase(), path]));
    for (const path of paths) names.set(path, path);
    return names;
  });

function judgeInSkill({ hub, disk }: Workspace, skill: Skill, file: string): Judge {
  const names = namesIn(skill);
  return (target) => {
    // The specification counts paths from the skill's root, and Markdown from the file.
    const paths = [posix.dirname(file), "."].map((from) => posix.join(from, target).replace(/\/$/, ""));
    if (paths.some((path) => names.get(path) === path)) return undefined;
    const [path = ""] = paths;
    const [up, sibling, ...rest] = path.split("/");
    if (up === "..") {
      const other = hub.items.get(`skill/${sibling}`);
      const isBeside = other?.kind === "skill" && namesIn(other).has(rest.join("/") || ".");
      return isBeside ? undefined : "leads out of the skill's folder, to something that is not synced with it";
    }
    const meant = names.get(path.toLowerCase());
    if (meant) return `differs in letter case from the file, ${quote(meant)}`;
    return disk.has(join(skill.folder, path)) && names.has(path.split("/")[0]!)
      ? undefined
      : "leads to no file of the skill";
  };
}

/** A link in a rule, subagent or command may count from the project that it is used in. */
function judgeInProse({ disk, site }: Workspace, { file }: Item): Judge {
  const folders = [dirname(file), ...(site.root ? [site.root] : [])];
  return (target) => (folders.some((folder) => disk.has(join(folder, target))) ? undefined : "leads to no file");
}

/** `file` is the Markdown file's name in the skill, if the item is one. */
export function brokenLinksIn(
  workspace: Workspace,
  item: Item,
  file: string,
  lines: string[],
  fenced: boolean[],
): Remark[] {
  const judge = item.kind === "skill" ? judgeInSkill(workspace, item, file) : judgeInProse(workspace, item);
  // `scripts/build.sh` may be the project's, unless the skill has such a folder.
  const isOwn = (code: string) => {
    const folder = OWN_FILE.exec(code)?.[1];
    return item.kind === "skill" && folder !== undefined && (folder === "references" || namesIn(item).has(folder));
  };
  return lines.flatMap((text, index) => {
    if (fenced[index]) return [];
    const mentions = file === SKILL_FILE ? [...text.matchAll(INLINE_CODE)].map((match) => match[2]!).filter(isOwn) : [];
    return [...linksIn(text), ...mentions].flatMap((target): Remark | [] => {
      const fault = judge(target);
      if (!fault) return [];
      const hint = "Correct the path, add the file, or take the link out.";
      return {
        severity: "warning",
        rule: "broken-link",
        line: index + 1,
        message: `the link to ${quote(target)} ${fault}`,
        hint,
      };
    });
  });
}
