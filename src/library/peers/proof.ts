import type { SkillFile } from "../../hub/items.ts";
import { mapStrings } from "../../hub/references.ts";
import { SKILL_FILE, skillFiles, storedPath } from "../../hub/skills.ts";
import { isLitter } from "../../sync/plan/compare-skill.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { asText, defined, type Fields, omit, pick, sameValue } from "../../system/values.ts";
import type { Reading } from "../../targets/dialects/dialect.ts";
import type { DefinedOffer, SkillOffer } from "./haul.ts";

// Whether a copy in a tool's folder says nothing that the store does not. Only then may sync replace or remove it.

/** The managers copy a reference as it is, or spell it in the tool's way. */
const bare = <T>(data: T) => mapStrings(data, (text) => text.replace(/\$*\{(?:env:)?(\w+)\}|\$(\w+)/g, "$1$2"));
const connection = (fields: Fields) => bare(pick(fields, ["command", "args", "env", "url", "headers"]));
const DEFAULT_KEYS = ["type", "transport", "enabled", "disabled", "source"];

function isServerFrom({ stated, raw }: DefinedOffer, { fields, own }: Reading): boolean {
  // ruler gives a tool without remote servers a bridge to one.
  const bridge = { command: "npx", args: ["-y", "mcp-remote@latest", stated.fields.url] };
  if (sameValue({ ...fields, ...omit(own, DEFAULT_KEYS) }, bridge)) return true;
  const said = JSON.stringify([raw, stated]);
  const isAdded = (key: string) => !DEFAULT_KEYS.includes(key) && !said.includes(`${JSON.stringify(key)}:`);
  const isSwitched = own.enabled === false || own.disabled === true;
  if (Object.keys({ ...fields, ...own }).some((key) => key !== "tools" && isAdded(key))) return false;
  if (isSwitched || (fields.tools && !sameValue(fields.tools, stated.fields.tools))) return false;
  const forms = [stated.fields, ...Object.values(stated.overrides).map((keys) => ({ ...stated.fields, ...keys }))];
  return forms.some((form) => sameValue(connection(form), connection(fields)));
}

/** Header keys that the managers work out for a tool, with no word of them in the store. */
const DERIVED_KEYS = [
  "name",
  "globs",
  "activation",
  "mode",
  "sandbox_mode",
  "user-invocable",
  "disable-model-invocation",
];

/** `text` is the copy's body as it is written. A manager may or may not have translated a command's placeholders. */
export function isMadeFrom(offer: DefinedOffer, reading: Reading, text = reading.body): boolean {
  if (offer.kind === "mcp") return isServerFrom(offer, reading);
  const { body, fields } = offer.stated;
  const spelled = (value: unknown) => JSON.stringify(value).replace(/(?:\\n|\s)+/g, " ");
  const said = spelled(offer.raw ?? fields);
  const isSaid = ([key, value]: [string, unknown]) => {
    // Each tool has its own names for tools, and rulesync gives every Copilot subagent one.
    if (/tools$/i.test(key))
      return /tools|readonly|sandbox|permission/i.test(said) || /^agent\b[^,]*$/i.test(asText(value));
    return (
      DERIVED_KEYS.includes(key) ||
      said.includes(typeof value === "string" ? spelled(value).slice(1, -1).trim() : spelled(key))
    );
  };
  const isSameText = [reading.body, text].some((one) => one.trim() === body.trim());
  return isSameText && Object.entries(defined({ ...reading.fields, ...reading.own })).every(isSaid);
}

/** The files of a copy that came from the store. None if one of them differs. rulesync writes each header anew. */
export function filesMadeFrom(workspace: Workspace, { skill }: SkillOffer, path: string): SkillFile[] | undefined {
  const stored = new Map(skill.files.map((file) => [file.name, file]));
  const files = skillFiles(workspace, path).filter(({ name }) => stored.has(name) && !isLitter(name));
  const pageIn = (folder: string, file: SkillFile) => readPage(workspace.disk.text(storedPath(folder, file)) ?? "");
  const isSame = (file: SkillFile) => {
    const source = stored.get(file.name)!;
    if (file.hash === source.hash || file.name !== SKILL_FILE) return file.hash === source.hash;
    const [copy, original] = [pageIn(path, file), pageIn(skill.folder, source)];
    const blocks = [original.fields, ...Object.values(original.fields)] as (Fields | null)[];
    const isSaid = ([key, value]: [string, unknown]) =>
      key === "name" || blocks.some((block) => sameValue(block?.[key], value));
    return copy.body === original.body && Object.entries(copy.fields).every(isSaid);
  };
  return files.every(isSame) ? files : undefined;
}

/** What a context file says besides these rules and what the manager puts between them. */
export function remainderOf(text: string, bodies: string[], filler: RegExp): { rest: string; found: string[] } {
  let rest = `\n${text}\n`;
  const found = bodies
    .toSorted((a, b) => b.length - a.length)
    .filter((body) => {
      const before = rest;
      rest = rest.replace(`\n${body.trim()}\n`, "\n");
      return rest !== before;
    });
  return { rest: rest.replace(filler, "").trim(), found };
}
