import type { Item } from "../../hub/items.ts";
import { groupBy } from "../../system/values.ts";
import { FINDER, type SkillWords } from "./generated.ts";
import { inert } from "./server-skill.ts";

const MOST_TOPICS = 12;

/** The words that the skills' names and tags have most often, so that a model can tell when to look. */
function topicsOf(skills: Pick<Item, "name" | "tags">[]): string[] {
  const words = skills.flatMap(({ name, tags }) =>
    skills.length <= MOST_TOPICS ? name : [...tags, ...name.split(/[^\p{L}]+/u).filter((word) => word.length > 2)],
  );
  const counted = [...groupBy(words, (word) => word.toLowerCase())].sort(([, a], [, b]) => b.length - a.length);
  return counted.slice(0, MOST_TOPICS).map(([word]) => inert(word, 24));
}

/** The one skill that stands for all those that are `expose: search`. `scope` narrows its commands to their hub. */
export function finderWords(skills: Pick<Item, "name" | "tags">[], launcher: string, name = FINDER): SkillWords {
  const topics = topicsOf(skills).join(", ");
  const description = `Finds and loads skills that are not listed here (${topics}). Use before any specialised task that no listed skill covers.`;
  const body = [
    "More skills are kept in a library. Search it with a few words about the task, then load the best match and follow it.",
    [
      "```sh",
      'loadout skill search --unlisted "WORDS"',
      "loadout skill show NAME   # prints its instructions, and the folder that holds its files",
      "```",
    ].join("\n"),
    launcher !== "loadout" && `If \`loadout\` is not on PATH, run \`${launcher}\` in its place.`,
    "If nothing fits, try other words once, and then go on without a skill.",
  ];
  return {
    name,
    description,
    body: body.filter(Boolean).join("\n\n"),
    start: `${launcher} skill search --unlisted WORDS`,
  };
}
