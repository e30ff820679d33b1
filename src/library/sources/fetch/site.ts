import { hash } from "node:crypto";
import * as v from "valibot";
import { checkName } from "../../../hub/items.ts";
import { check } from "../../../hub/schema.ts";
import { download } from "../../../system/download.ts";
import { parseConfig } from "../../../system/edit/config.ts";
import { errorCode, LoadoutError, toProblem } from "../../../system/errors.ts";
import { Budget, refusal, SOURCE_LIMITS } from "../limits.ts";
import { inParallel } from "../../../system/parallel.ts";
import { fileOf, innerPath, type SourceFile, SourceTree } from "../tree.ts";
import { readArchive } from "./archive.ts";

const INDEXES = [".well-known/agent-skills/index.json", ".well-known/skills/index.json"];
const SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

const index = v.object({ $schema: v.optional(v.string()), skills: v.array(v.looseObject({ name: v.string() })) });
const current = v.object({ type: v.picklist(["skill-md", "archive"]), url: v.string(), digest: v.string() });
const older = v.object({ files: v.array(v.string()) });

export function checkDigest(bytes: Buffer, digest: string, what: string): void {
  if (digest.replace(/^sha256:/i, "").toLowerCase() === hash("sha256", bytes, "hex")) return;
  throw refusal(`${what} does not match the digest that is published for it`);
}

async function findIndex(address: string, seconds: number) {
  const base = new URL(address);
  base.pathname = base.pathname.replace(/\/?$/, "/");
  for (const url of INDEXES.map((path) => new URL(path, base))) {
    try {
      const text = (await download(url, { bytes: SOURCE_LIMITS.indexBytes, seconds })).toString();
      // Many sites answer every address with their front page.
      if (!text.trimStart().startsWith("<")) return { url, ...check(index, parseConfig("json", text)) };
    } catch (error) {
      if (errorCode(error) !== "unresolved") throw error;
    }
  }
  throw new LoadoutError("unresolved", `the site has no ${INDEXES.join(" or ")}`);
}

/** The skills that a site publishes, each as a folder of its name. `parts` are the ones that are needed. */
export async function readSite(address: string, parts: string[], seconds: number): Promise<SourceTree> {
  const deadline = Date.now() + seconds * 1000;
  const { url, $schema, skills } = await findIndex(address, seconds);
  if ($schema !== undefined && $schema !== SCHEMA) throw refusal(`the index has a $schema other than ${SCHEMA}`);
  const budget = new Budget();
  const announced = new Budget();
  const get = async (path: string, location: string) => {
    const bounds = {
      bytes: SOURCE_LIMITS.downloadBytes,
      seconds: Math.max(1, Math.ceil((deadline - Date.now()) / 1000)),
    };
    if (Date.now() > deadline) throw new LoadoutError("limit", `the site took more than ${seconds} seconds`);
    const bytes = await download(URL.parse(location, url.href) ?? "", bounds);
    budget.spend(path, bytes.length);
    return bytes;
  };
  const readSkill = async (skill: { name: string }): Promise<Map<string, SourceFile>> => {
    const name = innerPath(skill.name);
    checkName("skill", name);
    if ($schema === undefined) {
      const paths = check(older, skill).files.map(innerPath);
      for (const path of paths) announced.spend(path, 0);
      const files = new Map<string, SourceFile>();
      for (const path of paths)
        files.set(path, fileOf(await get(path, [name, ...path.split("/")].map(encodeURIComponent).join("/"))));
      return files;
    }
    const { type, url: location, digest } = check(current, skill);
    const bytes = await get(name, location);
    checkDigest(bytes, digest, name);
    return type === "archive" ? (await readArchive(bytes, name, budget)).files : new Map([["SKILL.md", fileOf(bytes)]]);
  };
  const wanted = skills.filter(({ name }) => parts.includes("") || parts.includes(name));
  for (const { name } of wanted) announced.spend(name);
  const faults = new Map<string, string>();
  const read = await inParallel(wanted, async (skill) => {
    try {
      const files = await readSkill(skill);
      if (!files.has("SKILL.md")) throw new LoadoutError("invalid", "it has no SKILL.md");
      return [...files].map(([path, file]): [string, SourceFile] => [`${skill.name}/${path}`, file]);
    } catch (error) {
      if (["outside", "limit"].includes(errorCode(error) ?? "")) throw error;
      faults.set(skill.name, toProblem(error, "").message);
      return [];
    }
  });
  const tree = new SourceTree(url.hostname, read.flat());
  for (const [name, fault] of faults) tree.faults.set(name, fault);
  return tree;
}
