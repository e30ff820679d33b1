import { posix } from "node:path";
import { checkSize, type Disk } from "../system/disk.ts";
import { readBytes } from "../system/draft.ts";
import { readPage } from "../system/edit/frontmatter.ts";
import { blaming, LoadoutError, type Problem } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { under } from "../system/paths.ts";
import { BOM, decode } from "../system/text.ts";
import type { TreeCache } from "../system/tree-cache.ts";
import { asMap, asText, cached, type Fields, isFields, unique } from "../system/values.ts";
import { isByproduct, isDeclared } from "./callables/files.ts";
import { checkName, itemId, type Skill, type SkillFile, type SkillFlaw } from "./items.ts";
import { tagsIn } from "./prose.ts";
import { splitList, withKnownCase } from "./schema.ts";

export const SKILL_FILE = "SKILL.md";
export const LONGEST_DESCRIPTION = 1024;

export interface SkillReader {
  disk: Disk;
  trees: TreeCache;
}

export const isEnvFile = (name: string) =>
  /(?:^|\/)\.env(?:rc|\.[^/]+)?$|\.env$/i.test(name) && !/(?:example|sample|template|dist)(?:\.env)?$/i.test(name);

/** Tools look for `SKILL.md` in exactly that case, so a `skill.md` goes by that name. */
export function skillFiles(
  { disk, trees }: SkillReader,
  folder: string,
  isLeftOut?: (name: string) => boolean,
): SkillFile[] {
  const files = trees.files(disk.real(folder), isLeftOut);
  if (files.some(({ name }) => name === SKILL_FILE)) return files;
  const misnamed = files.find(({ name }) => name.toUpperCase() === SKILL_FILE.toUpperCase());
  return files.map((file) => (file === misnamed ? { ...file, name: SKILL_FILE, storedAs: file.name } : file));
}

/** In a copy, each file has its proper name. */
export const asCopied = (files: SkillFile[]): SkillFile[] =>
  files.map((file) => (file.storedAs ? { ...file, storedAs: undefined } : file));

export const storedPath = (folder: string, file: SkillFile) => under(folder, file.storedAs ?? file.name);

/** Why a file stays out of the hub and of every copy. */
export function reasonToWithhold(file: SkillFile, files: SkillFile[]): string | undefined {
  if (isEnvFile(file.name)) return "an env file may hold secrets, so it is not copied";
  if (/[\p{Cc}\\]/u.test(file.name)) return "its name has a control character or a backslash, so it is not copied";
  if (file.link === undefined || staysInside(file.name, file.link, files)) return undefined;
  return "this link leads out of the skill's folder, so it is not copied";
}

const linksAmong = new WeakMap<SkillFile[], Set<string>>();

function staysInside(name: string, target: string, files: SkillFile[]): boolean {
  const steps = target.split("/");
  if (posix.isAbsolute(target) || steps.length > 2 * LIMITS.folderDepth) return false;
  const links = cached(
    linksAmong,
    files,
    () => new Set(files.flatMap((file) => (file.link === undefined ? [] : file.name))),
  );
  const at = name.split("/").slice(0, -1);
  for (const step of steps) {
    // Past another link, `..` no longer means what it seems to.
    if (links.has(at.join("/"))) return false;
    if (step === ".." && at.pop() === undefined) return false;
    if (step !== ".." && step !== "." && step !== "") at.push(step);
  }
  return true;
}

/** Whether a skill's frontmatter says that only the user may invoke it. */
export const saysManual = (fields: Fields = {}) => /^(?:true|yes)$/i.test(asText(fields["disable-model-invocation"]));

interface Header extends Pick<Skill, "description" | "tags" | "flaws" | "version" | "triggers" | "isManual" | "needs"> {
  name?: string;
  repairs: { line: number; cause: string }[];
}

const textAt = (value: unknown) => (typeof value === "string" || typeof value === "number" ? `${value}` : undefined);

/** These keys are conventions and no part of the Agent Skills spec, so one of some other shape is no error. */
function wordsAt(value: unknown): string[] {
  if (typeof value === "string") return splitList(value.replace(/[，、]/g, ","));
  return Array.isArray(value) ? value.flatMap((entry) => textAt(entry)?.trim() || []) : [];
}

const KNOWN_KEYS = ["name", "description", "tags", "metadata", "version", "trigger", "triggers", "dependencies"];

export function flawsOf(source: string, page: ReturnType<typeof readPage>): SkillFlaw[] {
  const description = textAt(withKnownCase(page.fields, KNOWN_KEYS).description)?.trim() ?? "";
  const flaws: Record<SkillFlaw, boolean> = {
    bom: source.startsWith(BOM),
    "loose-yaml": page.repairs.length > 0,
    "no-name": !textAt(page.fields.name),
    "no-description": !textAt(page.fields.description),
    "long-description": description.length > LONGEST_DESCRIPTION,
  };
  return (Object.keys(flaws) as SkillFlaw[]).filter((flaw) => flaws[flaw]);
}

export function readHeader(path: string, bytes: Buffer): Header {
  checkSize(bytes.length, LIMITS.textBytes, path);
  const source = decode(bytes);
  if (source.trim() === "") throw new LoadoutError("invalid", "the file is empty");
  const page = readPage(source);
  const fields = withKnownCase(page.fields, KNOWN_KEYS);
  // The spec wants keys of one's own under `metadata`.
  const extras = { ...(isFields(fields.metadata) && withKnownCase(fields.metadata, KNOWN_KEYS)), ...fields };
  const needs = withKnownCase(asMap(extras.dependencies), ["commands", "mcp"]);
  const description = textAt(fields.description)?.trim() ?? "";
  return {
    name: textAt(fields.name),
    description,
    tags: [...tagsIn(fields), ...(isFields(fields.metadata) ? tagsIn(fields.metadata) : [])],
    flaws: flawsOf(source, page),
    version: textAt(extras.version),
    triggers: unique([...wordsAt(extras.trigger), ...wordsAt(extras.triggers)]),
    isManual: saysManual(fields) || undefined,
    needs: {
      commands: wordsAt(needs.commands),
      mcp: wordsAt(needs.mcp).map((name) => name.replace(/^mcp(?::\/)?\//, "")),
    },
    repairs: page.repairs,
  };
}

/** Undefined for a folder without a `SKILL.md`. */
export function readSkill(reader: SkillReader, folder: string, name: string, warnings: Problem[]): Skill | undefined {
  // What Python has made for a callable skill works only where it lies.
  const isLeftOut = (entry: string) =>
    isByproduct(entry) && entry !== "node_modules" && isDeclared(reader.disk, folder);
  const found = skillFiles(reader, folder, isLeftOut);
  const main = found.find((file) => file.name === SKILL_FILE);
  if (!main) return undefined;
  checkName("skill", name);
  const file = storedPath(folder, main);
  if (reasonToWithhold(main, found)) {
    const hint = "Link the whole folder instead: Codex skips a linked SKILL.md.";
    throw new LoadoutError("invalid", "SKILL.md is a link that leads out of its folder", { path: file, hint });
  }
  const read = () => readHeader(file, reader.trees.contents(main.exact) ?? readBytes(reader.disk.real(file)));
  const header = blaming(file, () => (main.link === undefined ? reader.trees.derived(main.exact, read) : read()));
  for (const { line, cause } of header.repairs) {
    warnings.push({ path: file, line, message: `not strict YAML: ${cause}`, hint: "Put the value in quotes." });
  }
  if (header.name !== undefined && header.name !== name) {
    warnings.push({ path: file, message: `its name, ${header.name}, differs from its folder; tools go by the name` });
  }
  const files = found.filter((candidate) => {
    const message = reasonToWithhold(candidate, found);
    if (message) warnings.push({ path: storedPath(folder, candidate), message });
    return !message;
  });
  const { description, tags, flaws, version, triggers, isManual, needs } = header;
  const id = itemId("skill", name);
  const real = reader.disk.real(folder);
  return {
    kind: "skill",
    id,
    name,
    file,
    description,
    tags,
    flaws,
    version,
    triggers,
    isManual,
    needs,
    files,
    folder: real,
  };
}

export const mainFileOf = ({ files }: Skill) => files.find(({ name }) => name === SKILL_FILE)!;

export const skillText = ({ disk }: SkillReader, skill: Skill) => skill.generated?.text ?? disk.text(skill.file) ?? "";
