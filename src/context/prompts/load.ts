import { type Declaration, LAYERS, type Parameter, type PromptVersion } from "../../hub/prompts.ts";
import { didYouMean } from "../../hub/schema.ts";
import type { Problem } from "../../system/errors.ts";
import { groupBy, uniqueBy } from "../../system/values.ts";
import { Family, type Place, type Variable } from "./family.ts";
import type { Job } from "./jinja/job.ts";
import type { Shelf } from "./shelf.ts";

/** One version of a prompt, ready to render. */
export interface Loaded extends Pick<Job, "bundle"> {
  stated: PromptVersion;
  /** Where it is declared, or else its template. */
  file: string;
  layers: (Job["layers"][number] & { role: "system" | "user" })[];
  /** The file of each template in the bundle. */
  paths: string[];
  /** The files that it names itself, or through other templates. */
  reached: string[];
  /** Inferred parameters that the template can do without. */
  optional: string[];
  /** The variables of which a template works out a length, a sum or the like. */
  measured: string[];
  undeclared: Problem[];
  unused: string[];
}

/** A layer that a later one extends is rendered as a part of that one, so that its text stands once. */
function layersOf(family: Family, stated: PromptVersion, placeOf: (key: string) => Place) {
  let layers: { template: number; role: "system" | "user" }[] = [];
  for (const key of LAYERS.filter((one) => stated[one] !== undefined)) {
    const template = family.add(stated[key]!, placeOf(key));
    const [, parent] = family.lineage(template);
    const sibling = layers.find((one) => one.role === "user" && family.lineage(one.template).indexOf(parent ?? -1) > 0);
    if (sibling && sibling.template !== template) family.parents.set(template, sibling.template);
    const lineage = family.lineage(template);
    layers = [
      ...layers.filter((one) => !lineage.includes(one.template)),
      { template, role: key === "base" ? "system" : "user" },
    ];
  }
  return layers;
}

function undeclaredIn(variables: Variable[], parameters: Parameter[], { name: prompt }: Declaration): Problem[] {
  const names = parameters.map(({ name }) => name);
  const undeclared = variables.filter(({ name }) => !names.includes(name));
  return uniqueBy(undeclared.toReversed(), ({ name, path }) => `${name} ${path}`)
    .toReversed()
    .map(({ name, path, line }) => ({
      path,
      line,
      message: `the variable "${name}" is not among the parameters of prompt/${prompt}`,
      hint: `${didYouMean(name, names, "")} Declare it under \`parameters\`.`.trim(),
    }));
}

function assemble(shelves: Shelf[], stated: PromptVersion, placeOf: (key: string) => Place) {
  const family = new Family(shelves);
  const chosen = layersOf(family, stated, placeOf);
  const read = chosen.map(({ template }) => family.variables(template));
  const reached = family.members.map(({ path }) => path);
  const needsOf = (template: number) => (family.choosesTemplates ? undefined : [...family.mentioned(template)]);
  const layers = chosen.map((layer) => ({ ...layer, needs: needsOf(layer.template) }));
  const bundle = family.bundle();
  const paths = family.members.map(({ path }) => path);
  const measured = family.members.flatMap(({ outline }) => [...outline.measured]);
  return { variables: read.flat(), parts: { layers, bundle, reached, paths, measured } };
}

/** Throws if one of its templates does not load. */
export function loadDeclared(shelves: Shelf[], declaration: Declaration, stated: PromptVersion): Loaded {
  const { file, stable } = declaration;
  const isOwn = (key: string) => stated[key as "task"] !== stable[key as "task"];
  const placeOf = (key: string) => () => ({
    path: file,
    line: declaration.lineOf(isOwn(key) ? ["canary", key] : [key]),
  });
  const { variables, parts } = assemble(shelves, stated, placeOf);
  const isUsed = (name: string) => parts.layers.some(({ needs }) => needs?.includes(name) ?? true);
  const unused = stated.parameters.flatMap(({ name }) => (isUsed(name) ? [] : name));
  return {
    ...parts,
    stated,
    file,
    optional: [],
    undeclared: undeclaredIn(variables, stated.parameters, declaration),
    unused,
  };
}

/** A template with no declaration is the user message, and its variables are its parameters. */
export function loadBare(shelves: Shelf[], name: string, file: string): Loaded {
  const stated = { task: name, version: "1", parameters: [] };
  const { variables, parts } = assemble(shelves, stated, () => () => ({ path: file }));
  const byName = [...groupBy(variables, (variable) => variable.name)];
  const optional = byName.flatMap(([one, uses]) => (uses.some(({ isGuarded }) => isGuarded) ? one : []));
  const parameters = byName.map(([one]) => ({ name: one }));
  return { ...parts, stated: { ...stated, parameters }, file, optional, undeclared: [], unused: [] };
}
