import { dirname, join, parse } from "node:path";
import { Disk } from "../../system/disk.ts";
import { attempt, blaming, LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { append, type Fields, isFields, unique } from "../../system/values.ts";
import { checkName, FOLDERS, itemId } from "../items.ts";
import type { Site } from "../locate.ts";
import { check, FieldError, withLine } from "../schema.ts";
import { readHeader, SKILL_FILE } from "../skills.ts";
import { layersOf } from "../team/layers.ts";
import { findDeclarations, type Found } from "./find.ts";
import { declaration, type Stated } from "./keys.ts";
import { moduleFiles } from "./modules.ts";
import { ATTRIBUTES, type SkillClass, skillClassesIn } from "./python-text.ts";
import { schemaOf } from "./signature.ts";
import { type Callable, type Callables, nameKey, type Version } from "./types.ts";
import { plainModule, versionsOf } from "./version.ts";

interface Loading {
  site: Site;
  disk: Disk;
  top: string;
  /** By `nameKey`. */
  folders: Map<string, string>;
  loose: Map<string, string>;
}

/** What a lone file's class states of itself. */
function attributesOf(file: string, { attributes }: SkillClass): Stated {
  const read = () => {
    const stated: Fields = {};
    for (const [key, { value }] of attributes) {
      if (value === undefined && ATTRIBUTES.includes(key))
        throw new FieldError([key], `${key} is not a literal`, "It is read without running the file, so spell it out.");
      stated[key] = value;
    }
    return check(declaration, stated);
  };
  return blaming(file, () => withLine(([key]) => attributes.get(String(key))?.line(), read));
}

function classOf(disk: Disk, { type, entry, class: named }: Version): SkillClass | undefined {
  const classes = type === "python" && entry ? attempt([], entry, () => skillClassesIn(disk.text(entry)!)) : [];
  return classes?.find(({ name }) => named === undefined || name === named);
}

/** Some published skills come with a `skill.yaml` of another tool's, which names the skill and nothing to run. */
const isForeign = (raw: unknown) =>
  isFields(raw) && "name" in raw && !["module", "class", "command", "dependencies"].some((key) => key in raw);

/** None for a `skill.yaml` that is another tool's, or only gives an exported function its parameters. */
function readCallable({ site, disk, top, folders, loose }: Loading, found: Found): Callable | undefined {
  const { name, file, at } = found;
  checkName("skill", name);
  if (isForeign(found.raw) && disk.has(join(dirname(file), SKILL_FILE))) return undefined;
  const own = check(declaration, found.raw, at);
  const folder = dirname(file) === top ? (folders.get(nameKey(name)) ?? top) : dirname(file);
  const place = { name, disk, roots: unique([folder, dirname(file), site.dir]) };
  const lone = dirname(file) === top ? loose.get(nameKey(name)) : undefined;
  if (lone && !own.module && !own.command && own.type !== "node") own.module = parse(lone).base;
  const page = join(folder, SKILL_FILE);
  const header = attempt([], page, () => {
    const bytes = folder === top ? undefined : disk.bytes(page, LIMITS.textBytes);
    return bytes && readHeader(page, bytes);
  });
  if (header && Object.keys(own).every((key) => key === "input") && !plainModule(place, own, at)) return undefined;

  const [stable] = versionsOf(place, own, at);
  const skillClass = classOf(disk, stable);
  const stated = { ...(skillClass && lone && stable.entry === lone && attributesOf(lone, skillClass)), ...own };
  const versions = versionsOf(place, { version: header?.version, ...stated }, at);
  for (const [index, version] of versions.entries()) {
    version.requires.commands = unique([...version.requires.commands, ...(header?.needs.commands ?? [])]);
    if (stated.input || (index > 0 && stated.canary?.input)) continue;
    const parameters = (index === 0 ? skillClass : classOf(disk, version))?.parameters;
    if (parameters) Object.assign(version, { input: schemaOf(parameters), isInputInferred: true });
  }
  const modules = versions.flatMap((one) => one.entry ?? (one.module ? moduleFiles(place.roots, one.module) : []));
  return {
    id: itemId("skill", name),
    name,
    site,
    team: site.team?.name,
    file,
    folder,
    roots: place.roots,
    description: stated.description ?? (header?.description || (skillClass?.description ?? "")),
    tags: unique([...(stated.tags ?? []), ...(header?.tags ?? [])]),
    // A model must not get as a tool what only the user may start.
    isServed: stated.serve ?? !header?.isManual,
    versions,
    stated,
    sources: unique([file, page, ...modules]),
  };
}

/** One hub's callable skills, whatever their switches. It runs nothing, and throws nothing. */
export function loadCallables(site: Site, disk = new Disk(site.root)): Callables {
  return layersOf(site, disk)
    .map((layer) => callablesIn(layer, disk))
    .reduce(({ skills, broken, errors, warnings, sources }, over) => {
      const taken = new Set([...over.skills.keys(), ...over.broken.keys(), ...over.folders].map(nameKey));
      const kept = <T>(below: Map<string, T>) => [...below].filter(([name]) => !taken.has(nameKey(name)));
      return {
        ...over,
        skills: new Map([...kept(skills), ...over.skills]),
        broken: new Map([...kept(broken), ...over.broken]),
        errors: [...errors, ...over.errors],
        warnings: [...warnings, ...over.warnings],
        sources: [...sources, ...over.sources],
      };
    });
}

/** `folders` are the names of all its skills' folders: one that is not callable stands in for a team's too. */
function callablesIn(site: Site, disk: Disk): Callables & { folders: string[] } {
  const all: Callables = { skills: new Map(), broken: new Map(), errors: [], warnings: [], sources: [] };
  const { declared, unreadable, loose, folders, sources } = findDeclarations(site, disk, all.errors);
  const byKey = (entries: typeof loose) => new Map(entries.map(({ name, path }) => [nameKey(name), path]));
  const loading = { site, disk, top: join(site.dir, FOLDERS.skill), folders: byKey(folders), loose: byKey(loose) };
  const taken = new Map<string, { name: string; file: string }>();
  const fail = (name: string, problem: Problem) => {
    all.skills.delete(name);
    all.broken.set(name, problem);
  };
  const add = (found: Found) => {
    const twin = taken.get(nameKey(found.name));
    taken.set(nameKey(found.name), twin ?? found);
    try {
      const hint = "Keep one of them.";
      if (twin) throw new LoadoutError("invalid", `skill/${found.name} is also declared in ${twin.file}`, { hint });
      const skill = withLine(found.lineOf, () => readCallable(loading, found));
      if (skill) all.skills.set(found.name, skill);
    } catch (error) {
      all.errors.push(toProblem(error, found.file));
      fail((twin ?? found).name, all.errors.at(-1)!);
    }
  };
  declared.forEach(add);
  for (const { problem, names } of unreadable) {
    all.errors.push(problem);
    for (const name of names.filter((one) => !taken.has(nameKey(one)))) {
      taken.set(nameKey(name), { name, file: problem.path });
      fail(name, problem);
    }
  }

  const entries = new Set([...all.skills.values()].flatMap(({ versions }) => versions.map(({ entry }) => entry)));
  // A file that a faulty declaration names must not start to run without it.
  const faulty = declared.filter(({ name }) => all.broken.has(name)).map(({ raw }) => JSON.stringify(raw));
  const named = new Set([...faulty, ...unreadable.map(({ text }) => text)].flatMap((text) => text.split(/[^\w-]+/)));
  for (const { name, path: file } of loose) {
    if (taken.has(nameKey(name)) || entries.has(file) || named.has(name)) continue;
    const classes = attempt(all.errors, file, () => skillClassesIn(disk.text(file) ?? "")) ?? [];
    if (classes.length === 1) add({ name, file, at: [], raw: { class: classes[0]!.name }, lineOf: () => undefined });
    if (classes.length < 2) continue;
    const message = `the file has ${classes.length} Skill classes, so it is no skill by itself`;
    all.warnings.push({
      path: file,
      message,
      hint: "Declare each in a YAML file beside it, with `module` and `class`.",
    });
  }
  append(all.sources, unique([...sources, ...[...all.skills.values()].flatMap((skill) => skill.sources)]));
  return { ...all, folders: folders.map(({ name }) => name) };
}
