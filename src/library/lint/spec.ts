import { valid } from "semver";
import { type Skill, type SkillFlaw, slug } from "../../hub/items.ts";
import { splitBom } from "../../system/text.ts";
import { asMap, isFields, valueAt } from "../../system/values.ts";
import type { Tool } from "../../targets/tool.ts";
import { nameTools, quote, type Remark } from "./finding.ts";
import { keyAsTyped, type PageSubject } from "./subject.ts";

// The Agent Skills specification: https://agentskills.io/specification

const LONGEST_NAME = 64;
const LONGEST_COMPATIBILITY = 500;
const MOST_LINES = 500;

export const FIX = "`loadout lint --fix` mends it.";
export const NAME_RULE = `up to ${LONGEST_NAME} of a-z, 0-9 and single hyphens between them`;

export const isSpecName = (name: string) => name.length <= LONGEST_NAME && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(name);
export const specName = (name: string) => slug(name.slice(0, LONGEST_NAME).replace(/[^a-z\d]+/gi, "-"));

export function statedName({ typed }: PageSubject): string | undefined {
  const name = typed[keyAsTyped(typed, "name") ?? "name"];
  return (typeof name === "string" || typeof name === "number") && name !== "" ? String(name) : undefined;
}

/** What makes a client drop a skill. It is an error where the skill goes to such a client. */
function flaws(subject: PageSubject<Skill>, tools: Tool[]): Remark[] {
  const { item, typed, repairs, lineOf } = subject;
  const flaw = (which: SkillFlaw, line: number | undefined, cause: string, hint: string): Remark[] => {
    if (!item.flaws.includes(which)) return [];
    const dropping = tools.filter(({ dropsSkillsWith }) => dropsSkillsWith?.includes(which)).map(({ id }) => id);
    const severity = dropping.length > 0 || which === "no-name" || which === "no-description" ? "error" : "warning";
    const message = dropping.length > 0 ? `${cause}, so ${nameTools(dropping)} will skip the skill` : cause;
    return [{ severity, rule: which, line, message, hint }];
  };
  const missing = (key: "name" | "description", hint: string) => {
    if (!item.flaws.includes(`no-${key}`)) return [];
    const asTyped = keyAsTyped(typed, key);
    if (asTyped !== undefined && asTyped !== key)
      return flaw(`no-${key}`, lineOf(key), `the key ${quote(asTyped)} should be "${key}"`, FIX);
    return flaw(`no-${key}`, lineOf(key), typed[key] ? `the ${key} is not text` : `there is no ${key}`, hint);
  };
  const tooLong = `the description has ${item.description.length} characters, and the limit is 1,024`;
  return [
    ...flaw("bom", 1, "the file starts with a byte-order mark (BOM)", FIX),
    ...repairs.flatMap(({ line, cause }) => flaw("loose-yaml", line, `not strict YAML: ${cause}`, FIX)),
    ...missing("name", FIX),
    ...missing("description", "Say what the skill does, when to use it and when not."),
    ...(item.flaws.includes("long-description")
      ? flaw("long-description", lineOf("description"), tooLong, "Move the details into the body.")
      : []),
  ];
}

function* nameRemarks(subject: PageSubject<Skill>): Generator<Remark> {
  const { item, lineOf } = subject;
  const name = statedName(subject);
  if (name !== undefined && name !== item.name) {
    const message = `the name ${quote(name)} differs from its folder, ${quote(item.name)}`;
    const rename = `\`loadout lint --fix\` renames the folder, unless it is a link, holds files that are not synced, is named in loadout.yaml or loadout.lock, or the name is taken.`;
    const hint = isSpecName(name) && !isSpecName(item.name) ? rename : FIX;
    yield { severity: "warning", rule: "name-mismatch", line: lineOf("name"), message, hint };
  }
  if (!isSpecName(name ?? item.name)) {
    const message = `the name ${quote(name ?? item.name)} should be ${NAME_RULE}`;
    const hint = isSpecName(item.name) ? FIX : `Write \`name: ${specName(item.name)}\`, and give the folder that name.`;
    yield { severity: "error", rule: "name-format", line: lineOf("name"), message, hint };
  }
}

const isWords = (value: unknown) => [value].flat().every((word) => typeof word === "string");

function* optionalKeys({ typed, lineOf }: PageSubject): Generator<Remark> {
  const wrong = (key: string, shape: string): Remark => {
    return { severity: "warning", rule: "key-shape", line: lineOf(key), message: `${key} should be ${shape}` };
  };
  const { license, compatibility, metadata, "allowed-tools": allowed } = typed;
  if (license != null && typeof license !== "string") yield wrong("license", "text");
  const fits =
    typeof compatibility === "string" && compatibility !== "" && compatibility.length <= LONGEST_COMPATIBILITY;
  if (compatibility !== undefined && !fits)
    yield wrong("compatibility", `text of 1 to ${LONGEST_COMPATIBILITY} characters`);
  if (allowed != null && !isWords(allowed)) yield wrong("allowed-tools", "tool names with spaces between them");
  if (metadata != null && !isFields(metadata)) yield wrong("metadata", "a map of keys to text");
  // Loadout itself reads these from `metadata`, as lists and maps.
  const [key] = Object.entries(asMap(metadata)).flatMap(([name, value]) =>
    typeof value === "string" || /^(?:tags|triggers?|dependencies|version)$/i.test(name) ? [] : name,
  );
  if (key === undefined) return;
  const message = `the specification allows only text under metadata, and ${quote(key)} is something else`;
  yield { severity: "info", rule: "key-shape", line: lineOf("metadata", key), message };
}

/** A key that may stand at the top or, as the specification would have it, under `metadata`. */
export function ownKey({ typed }: PageSubject, key: string): { at: string[]; value: unknown } | undefined {
  const under = keyAsTyped(typed, "metadata") ?? "metadata";
  const [top, inner] = [typed, typed[under]].map((fields) => (isFields(fields) ? keyAsTyped(fields, key) : undefined));
  const at = top === undefined ? (inner === undefined ? undefined : [under, inner]) : [top];
  const value = at && valueAt(typed, at);
  return at && value != null ? { at, value } : undefined;
}

export function checkVersion(subject: PageSubject): Remark[] {
  const { at = [], value } = ownKey(subject, "version") ?? {};
  const version = typeof value === "string" || typeof value === "number" ? String(value) : undefined;
  if (value === undefined || valid(version)) return [];
  // The specification's own example is `version: "1.0"` under `metadata`.
  const severity = at.length > 1 && /^\d+\.\d+$/.test(version ?? "") ? "info" : "warning";
  const message = `the version${version === undefined ? "" : ` ${quote(version)}`} is not a semantic version`;
  const hint = "Write MAJOR.MINOR.PATCH, such as 1.0.0, so that updates can be compared.";
  return [{ severity, rule: "version", line: subject.lineOf(...at), message, hint }];
}

function* layout({ source, body }: PageSubject): Generator<Remark> {
  if (/^\s+---/.test(splitBom(source)[1])) {
    const message = "blank space stands before the frontmatter, and tools look for it on the first line";
    yield { severity: "warning", rule: "late-frontmatter", line: 1, message, hint: FIX };
  }
  const lines = source.trimEnd().split("\n").length;
  if (body === "")
    yield { severity: "warning", rule: "empty-body", line: lines, message: "the skill has no instructions" };
  if (lines <= MOST_LINES) return;
  const message = `the file has ${lines} lines, and the specification advises at most ${MOST_LINES}`;
  yield {
    severity: "info",
    rule: "long-body",
    line: MOST_LINES + 1,
    message,
    hint: "Move details into files under references/.",
  };
}

/** `tools` are those that the skill goes to. */
export function checkSpec(subject: PageSubject<Skill>, tools: Tool[]): Remark[] {
  return [...flaws(subject, tools), ...nameRemarks(subject), ...optionalKeys(subject), ...layout(subject)];
}
