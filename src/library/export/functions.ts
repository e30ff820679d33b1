import { dirname, join } from "node:path";
import * as v from "valibot";
import { DECLARATION_FILE } from "../../hub/callables/files.ts";
import { type Skill, slug } from "../../hub/items.ts";
import { summaryOf } from "../../hub/prose.ts";
import { anyMap, check, withLine } from "../../hub/schema.ts";
import { SKILL_FILE, skillText } from "../../hub/skills.ts";
import { holdsToken } from "../../hub/tokens.ts";
import { describeWithTriggers } from "../../hub/triggers.ts";
import { lineOfKey, parseConfig } from "../../system/edit/config.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { refuseBareReturns } from "../../system/edit/mishaps.ts";
import { blaming } from "../../system/errors.ts";
import { clip, plural } from "../../system/text.ts";
import { type Fields, mapValues } from "../../system/values.ts";
import { Names } from "./names.ts";
import { type Chosen, type Notes, tokenRefusal } from "./selection.ts";

/** Both APIs take these names. Chat Completions refuses a longer description, or more functions in one request. */
const VALID_NAME = /^[A-Za-z0-9_-]{1,64}$/;
const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;
export const MOST_OPENAI_FUNCTIONS = 128;

export type Schema = Fields & { properties: Fields; required?: string[] };

/** A skill as a function that a model can call. */
export interface SkillFunction {
  skill: Skill;
  name: string;
  description: string;
  parameters: Schema;
  instructions: string;
}

const ANY_REQUEST: Schema = {
  type: "object",
  properties: { request: { type: "string", description: "What the user wants done." } },
  required: ["request"],
};

const unmixed = v.optional(v.never("inside a property: neither API takes it at the top"));
const inputSchema = v.pipe(
  anyMap,
  v.looseObject({
    type: v.optional(v.literal("object", "object, since a function takes named arguments"), "object"),
    properties: v.nullish(anyMap, {}),
    required: v.optional(v.array(v.string("a name"), "a list of names")),
    oneOf: unmixed,
    anyOf: unmixed,
    allOf: unmixed,
  }),
);

/** JSON has no big integers. */
const asJson = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (_, inner: unknown) => (typeof inner === "bigint" ? Number(inner) : inner)));

function parametersOf({ item, workspace }: Chosen<Skill>): Schema {
  const path = join(dirname(item.file), DECLARATION_FILE);
  return blaming(path, () => {
    const text = workspace.disk.text(path) ?? "";
    refuseBareReturns(text);
    const { input } = parseConfig("yaml", text);
    if (input === undefined || input === null) return ANY_REQUEST;
    const lineOf = (key: readonly (string | number)[]) => lineOfKey("yaml", text, key);
    const schema = withLine(lineOf, () => check(inputSchema, input, ["input"]));
    return asJson({ ...schema, properties: mapValues(schema.properties, (property) => property ?? {}) }) as Schema;
  });
}

function descriptionOf(skill: Skill, instructions: string, notes: Notes): string {
  const stated = skill.description || summaryOf(instructions, skill.name);
  const { description, left } = describeWithTriggers({ ...skill, description: stated });
  if (left.length > 0)
    notes.lose(skill, "trigger", `a description has no room for more than ${LONGEST_DESCRIPTION} characters`);
  if (description.length <= LONGEST_DESCRIPTION) return description;
  notes.lose(skill, "description", `it was cut to ${LONGEST_DESCRIPTION} characters`);
  return clip(description, LONGEST_DESCRIPTION);
}

/** `withInstructions` is for a module, which holds each skill's text too. */
export function functionsOf(chosen: Chosen<Skill>[], notes: Notes, withInstructions: boolean): SkillFunction[] {
  // A name that is valid as it stands is kept, whatever other skills there are.
  const valid = chosen.map(({ item }) => item.name).filter((name) => VALID_NAME.test(name));
  const names = new Names("_", valid, LONGEST_NAME);
  return notes.each(chosen, (one) => {
    const { item: skill, workspace } = one;
    const instructions = readPage(skillText(workspace, skill)).body;
    const parameters = parametersOf(one);
    const description = descriptionOf(skill, instructions, notes);
    if (holdsToken([description, JSON.stringify(parameters), withInstructions ? instructions : ""].join("\n")))
      throw tokenRefusal(skill, skill.file);
    const others = skill.files.filter(({ name }) => name !== SKILL_FILE && name !== DECLARATION_FILE);
    if (withInstructions && others.length > 0)
      notes.lose(
        skill,
        "files",
        `a module holds the instructions only, and not the skill's ${plural(others.length, "other file")}`,
      );
    const name = VALID_NAME.test(skill.name) ? skill.name : names.take(slug(skill.name));
    notes.exported.push({ item: skill.id, name });
    return { skill, name, description, parameters, instructions };
  });
}

export const DEFINITIONS = {
  openai: ({ name, description, parameters }: SkillFunction) => ({
    type: "function",
    function: { name, description, parameters },
  }),
  // The Responses API holds a function to its strict rules unless told otherwise, and most schemas do not meet them.
  "openai-responses": ({ name, description, parameters }: SkillFunction) => ({
    type: "function",
    name,
    description,
    parameters,
    strict: false,
  }),
  anthropic: ({ name, description, parameters }: SkillFunction) => ({ name, description, input_schema: parameters }),
};
