import type { ItemFilter } from "../../hub/listing.ts";
import { buildIndex } from "../../library/search/indexer.ts";
import { search } from "../../library/search/search.ts";
import { showSkill } from "../../library/search/skills.ts";
import { tidy } from "../../system/text.ts";
import { showProblems } from "../show-problems.ts";
import { oneLine, printable } from "../terminal.ts";
import type { Context } from "./context.ts";

const MOST_FOUND = 8;
const MOST_FILES = 40;

/** For a model to read: only skills that are on, each with its whole description. */
export function searchSkillsCommand({
  host,
  terminal,
  flags,
  args,
}: Context<Pick<ItemFilter, "target" | "unlisted">>): number {
  const query = { ...flags, text: args.join(" "), kind: "skill" as const, isOn: true, limit: MOST_FOUND };
  const { items, errors } = search<never>(host, query, buildIndex);
  terminal.json(items);
  terminal.print(
    items.length > 0 ? items.map(({ name, description }) => oneLine(`${name}: ${description}`)) : ["No skill matches."],
  );
  showProblems(terminal, { warnings: errors });
  return 0;
}

export function showSkillCommand({ host, terminal, flags, args: [name = ""] }: Context<{ target?: string }>): number {
  const skill = showSkill(host, name, flags);
  terminal.json(skill);
  terminal.print([
    `The skill's paths start from its folder: ${printable(skill.folder)}`,
    ...terminal.some(skill.files, MOST_FILES, (file) => `  ${oneLine(file)}`),
    "",
    printable(tidy(skill.text)),
  ]);
  return 0;
}
