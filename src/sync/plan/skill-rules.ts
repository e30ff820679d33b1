import { dirname } from "node:path";
import type { Defined, Skill } from "../../hub/items.ts";
import { ruleFields } from "../../hub/prose.ts";
import { skillText } from "../../hub/skills.ts";
import { describeWithTriggers } from "../../hub/triggers.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { attempt } from "../../system/errors.ts";
import { below } from "../../system/paths.ts";
import { groupBy } from "../../system/values.ts";
import { isGoodFor } from "../../targets/places.ts";
import { optionFor, type Request } from "./layout.ts";
import type { Plan } from "./settle.ts";
import type { Workspace } from "../workspace.ts";

/** How a skill reaches a tool: a rule that the model asks for, a rule that is always sent, or a line of an index. */
type Form = "folder" | "auto" | "always" | "index";

function formFor(workspace: Workspace, tool: string): Form {
  const open = workspace.places.filter(
    (place) =>
      (place.kind === "skill" || place.kind === "rule") &&
      place.readers.some((reader) => reader.tool.id === tool && isGoodFor(reader)) &&
      optionFor(workspace, place, [tool]).isOpen,
  );
  if (open.length === 0 || open.some(({ kind }) => kind === "skill")) return "folder";
  const files = open.filter(({ shape }) => shape === "files");
  if (files.some(({ dialect }) => dialect?.offers?.({ activation: "auto" }))) return "auto";
  return files.length > 0 ? "always" : "index";
}

const asCode = (text: string) => (text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``);

function ruleFor(workspace: Workspace, skill: Skill, form: Form): Defined {
  const { root } = workspace.site;
  const { id, name, file, tags } = skill;
  const description = describeWithTriggers(skill).description.replace(/\s+/g, " ");
  const [main, folder] = [file, dirname(file)].map((path) => asCode(root ? below(root, path) : path));
  const paragraphs = () => [
    form === "always" && `Skill ${asCode(name)}. Follow it only where it applies: ${description}`,
    skill.files.length > 1 && `The files that this skill names are in ${folder}.`,
    readPage(skillText(workspace, skill)).body,
  ];
  const firstStep = skill.generated ? `run ${asCode(skill.generated.start)}` : `read ${main}`;
  // A server's tools, sent with every request, would cost what its skill is there to save.
  const body =
    form === "index" || (form === "always" && skill.generated)
      ? `- Skill ${asCode(name)}: ${description} To use it, first ${firstStep}.`
      : paragraphs().filter(Boolean).join("\n\n");
  const fields = form === "auto" ? ruleFields("auto", undefined, description) : {};
  return { kind: "rule", id, name: `skill-${name}`, file, description, tags, fields, body, overrides: {} };
}

/** Turns a skill into a rule for the tools that have rules but no skills. The rule keeps the skill's id. */
export function withSkillsAsRules({ workspace, targets, errors }: Plan, requests: Request[]): Request[] {
  const { catalogue, site, hub } = workspace;
  const lacking = targets.all.filter((tool) => !catalogue.byId(tool)[site.scope].skill?.length);
  const forms = new Map(lacking.map((tool) => [tool, formFor(workspace, tool)]));
  if ([...forms.values()].every((form) => form === "folder")) return requests;
  return requests.flatMap((request) => {
    const { item, wanted } = request;
    if (item.kind !== "skill" || hub.settings.items.get(item.id)?.projects) return request;
    return [...groupBy(wanted, (tool) => forms.get(tool) ?? "folder")].flatMap(([form, tools]): Request | [] => {
      if (form === "folder") return { item, wanted: tools };
      const rule = attempt(errors, item.file, () => ruleFor(workspace, item, form));
      return rule ? { item: rule, wanted: tools, shape: form === "index" ? "document" : "files" } : [];
    });
  });
}
