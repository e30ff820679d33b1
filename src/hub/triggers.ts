import { editPage, mapHeader, readPage } from "../system/edit/frontmatter.ts";
import { attempt } from "../system/errors.ts";
import { fingerprint } from "../system/hash.ts";
import { cached } from "../system/values.ts";
import type { Skill } from "./items.ts";
import { LONGEST_DESCRIPTION, mainFileOf, type SkillReader, skillText } from "./skills.ts";

// Tools show the model a skill's name and description, and ignore `trigger`. So a copy has the phrases in its description.

const sentenceOf = (phrases: string[]) => ` Triggers: ${phrases.map((phrase) => `"${phrase}"`).join(", ")}.`;

/** With a space round each Latin word, so that "PR" is not found in "prose". Chinese has no such edges. */
const asWords = (text: string) => ` ${text.toLowerCase().replace(/[a-z0-9]+/g, " $& ")} `.replace(/\s+/g, " ");

/** The description with the trigger phrases that it does not have yet, and those for which there is no room. */
export function describeWithTriggers({ description, triggers }: Skill): { description: string; left: string[] } {
  const said = asWords(description);
  const added: string[] = [];
  const left: string[] = [];
  for (const phrase of triggers.filter(
    (one) => !said.includes(asWords(one).replace(/^ (?=[^ -~])|(?<=[^ -~]) $/g, "")),
  )) {
    const fits =
      description !== "" && description.length + sentenceOf([...added, phrase]).length <= LONGEST_DESCRIPTION;
    (fits ? added : left).push(phrase);
  }
  return { description: added.length > 0 ? description + sentenceOf(added) : description, left };
}

const withDescription = (text: string, value: string) => editPage(text, [{ path: ["description"], value }]);

interface Triggered {
  skill: Skill;
  left: string[];
}

function addTriggers(reader: SkillReader, skill: Skill): Triggered {
  const { description, left } = describeWithTriggers(skill);
  if (description === skill.description) return { skill, left };
  const main = mainFileOf(skill);
  let text: string | undefined;
  const rewritten = () => (text ??= withDescription(skillText(reader, skill), description));
  const hash = () => attempt([], "", () => fingerprint(Buffer.from(rewritten()))) ?? false;
  const hashes = main.link === undefined && reader.trees.derived(`triggers ${main.exact}`, hash);
  if (!hashes) return { skill, left: skill.triggers };
  const files = skill.files.map((file) => (file === main ? { ...main, ...hashes, rewritten } : file));
  return { skill: { ...skill, files }, left };
}

/** A skill has several copies, and editing its header is slow. */
const known = new WeakMap<Skill, Triggered>();

/** The skill as its copies have it, and the phrases that they lack. It is the very same object if nothing is added. */
export function withTriggers(reader: SkillReader, skill: Skill): Triggered {
  if (skill.triggers.length === 0) return { skill, left: [] };
  return cached(known, skill, () => addTriggers(reader, skill));
}

function headerOf(text: string): string {
  let found = "";
  mapHeader(text, (header) => (found = header));
  return found;
}

/** An edited copy of SKILL.md without what `withTriggers` put into it. */
export function withoutTriggers(reader: SkillReader, skill: Skill, edited: string): string {
  const copied = mainFileOf(withTriggers(reader, skill).skill).rewritten?.();
  if (copied === undefined) return edited;
  if (headerOf(copied) === headerOf(edited)) return mapHeader(edited, () => headerOf(skillText(reader, skill)));
  const added = describeWithTriggers(skill).description.slice(skill.description.length);
  const { description } = readPage(edited).fields;
  return typeof description === "string" && description.includes(added)
    ? withDescription(edited, description.replace(added, ""))
    : edited;
}
