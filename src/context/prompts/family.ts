import { didYouMean } from "../../hub/schema.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { RunError } from "../../system/run-errors.ts";
import { append, uniqueBy } from "../../system/values.ts";
import type { Bundle } from "./jinja/job.ts";
import type { Use } from "./jinja/outline.ts";
import type { Translation } from "./jinja/translate.ts";
import { namesOf, type Shelf, stemOf } from "./shelf.ts";

interface Member extends Translation {
  path: string;
}

export type Variable = Use & { path: string };
/** Where a template is named. Finding a line in a declaration takes time, so that waits for a fault. */
export type Place = () => { path: string; line?: number };

const MOST_MEMBERS = 1000;

/** The templates that one prompt reaches, each known by its place in `members`. */
export class Family {
  readonly members: Member[] = [];
  /** Layers that extend the layer before them, in place of the parent that they have in common. */
  readonly parents = new Map<number, number>();
  readonly #shelves: Shelf[];
  readonly #numbers = new Map<string, number>();

  /** The first of `shelves` that has a name wins. */
  constructor(shelves: Shelf[]) {
    this.#shelves = shelves;
  }

  /** With all that it extends, includes and imports. Throws if any of them does not load. */
  add(name: string, place: Place): number {
    const number = this.#addIfThere(name, place);
    if (number !== undefined) return number;
    const known = this.#shelves.flatMap(({ templates }) => [...templates.keys()]);
    const hint = didYouMean(
      name,
      name.includes(".") ? known : known.map(stemOf),
      "Templates are the .j2 files in prompts/.",
    );
    throw new RunError("TemplateError", `there is no template "${name}"`, { ...place(), hint });
  }

  #addIfThere(name: string, place: Place): number | undefined {
    if (this.#numbers.has(name)) return this.#numbers.get(name);
    for (const shelf of this.#shelves) {
      let path;
      try {
        path = shelf.find(name);
      } catch (error) {
        if (error instanceof LoadoutError) Object.assign(error.details, place());
        throw error;
      }
      if (path === undefined) continue;
      const known = this.members.findIndex((member) => member.path === path);
      if (known >= 0) return (this.#numbers.set(name, known), known);
      if (this.members.length >= MOST_MEMBERS)
        throw new RunError("TemplateError", `a prompt can use at most ${MOST_MEMBERS} templates`, place());
      const member = { path, ...shelf.read(path) };
      const number = this.members.push(member) - 1;
      this.#numbers.set(name, number);
      for (const { name: other, line, isOptional } of member.outline.references) {
        if (isOptional) this.#addIfThere(other, () => ({ path: member.path, line }));
        else this.add(other, () => ({ path: member.path, line }));
      }
      return number;
    }
    return undefined;
  }

  /** A template and those that it may extend, nearest first. */
  lineage(number: number, below: number[] = [], found = new Set<number>()): number[] {
    found.add(number);
    const { path, outline } = this.members[number]!;
    for (const { name, line, isParent } of outline.references) {
      const parent = isParent ? (this.parents.get(number) ?? this.#numbers.get(name)) : undefined;
      if (parent === undefined) continue;
      if (parent === number || below.includes(parent))
        throw new RunError("TemplateError", `this extends "${name}", which leads back to it`, { path, line });
      if (!found.has(parent)) this.lineage(parent, [...below, number], found);
    }
    return [...found];
  }

  /** What a template and those that it reaches read without setting it, in any branch. */
  variables(number: number, found = new Map<number, Variable[]>()): Variable[] {
    if (found.has(number)) return found.get(number)!;
    // A template may include itself.
    found.set(number, []);
    const lineage = this.lineage(number).map((one) => this.members[one]!);
    const variables: Variable[] = [];
    for (const [level, { path, outline }] of lineage.entries()) {
      // A child's top level runs before its parent's, and blocks and macros after both.
      const isSet = (name: string, isLate: boolean, block = "") =>
        lineage.some(
          ({ outline: other }, at) =>
            ((isLate || at < level) && other.exported.has(name)) || other.blocks.get(block)?.(name),
        );
      for (const use of outline.uses) if (!isSet(use.name, use.isLate, use.block)) variables.push({ ...use, path });
      for (const { name, isParent, isBound, isLate } of outline.references) {
        const inner = isParent ? undefined : this.#numbers.get(name);
        const theirs = inner === undefined ? [] : this.variables(inner, found);
        append(
          variables,
          theirs.filter((use) => !isBound(use.name) && !isSet(use.name, isLate)),
        );
      }
    }
    const distinct = uniqueBy(variables, ({ name, path, line, isGuarded }) => `${name} ${line} ${isGuarded} ${path}`);
    found.set(number, distinct);
    return distinct;
  }

  /** Every name that a template and those that it reaches read, whoever sets it. */
  mentioned(number: number): Set<string> {
    const reached = new Set([number]);
    for (const one of reached) {
      const named = this.members[one]!.outline.references.map(({ name }) => this.#numbers.get(name));
      for (const next of [...named, this.parents.get(one)]) if (next !== undefined) reached.add(next);
    }
    return new Set([...reached].flatMap((one) => [...this.members[one]!.outline.mentioned]));
  }

  get choosesTemplates(): boolean {
    return this.members.some(({ outline }) => outline.choosesTemplates);
  }

  bundle(): Bundle {
    const all = this.choosesTemplates ? this.#shelves.flatMap(({ templates }) => [...templates.keys()]) : [];
    for (const name of all.flatMap(namesOf)) attempt([], name, () => this.add(name, () => ({ path: name })));
    const content = {
      codes: this.members.map(({ code }) => code),
      names: [...this.#numbers],
      parents: [...this.parents],
      keyOrders: this.members.flatMap(({ outline }) => outline.keyOrders),
    };
    return { key: exactHash(Buffer.from(JSON.stringify(content))), ...content };
  }
}
