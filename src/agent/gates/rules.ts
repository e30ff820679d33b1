import { nameKey } from "../../hub/callables/types.ts";
import { matchesStars } from "../../hub/exposure.ts";
import type { Scope } from "../../hub/items.ts";
import type { Effect, Rule } from "../../hub/permissions.ts";
import { commandPattern, isFileRule, toolPattern } from "../../targets/guards/checks.ts";
import type { Facet } from "./facets.ts";
import { type PathRule, pathRule } from "./path-rules.ts";
import type { Places } from "./places.ts";
import type { PathSubject } from "./subject.ts";

/** A rule as one run applies it. */
export class Matcher {
  readonly rule: Rule;
  readonly paths: PathRule | undefined;
  readonly #isAllow: boolean;
  readonly #places: Places;

  constructor(rule: Rule, effect: Effect, scope: Scope, places: Places) {
    this.rule = rule;
    this.#isAllow = effect === "allow";
    this.#places = places;
    this.paths =
      rule.pattern !== undefined && isFileRule(rule) ? pathRule(rule.pattern, effect, scope, places) : undefined;
  }

  /** Whether it is about a tool with these names. */
  names(names: string[]): boolean {
    // A deny in another letter case must not be a guard that only looks installed.
    const fold = (name: string) => (this.#isAllow ? name : name.toLowerCase());
    return names.some((name) => matchesStars(fold(toolPattern(this.rule)), fold(name)));
  }

  covers(facet: Facet): boolean {
    const { pattern, only } = this.rule;
    const { subject } = facet;
    if (this.#isAllow && only !== undefined && only !== facet.tool) return false;
    if (subject?.kind === "path") return this.#coversFile(facet, subject);
    if (!this.names(facet.names)) return false;
    if (pattern === undefined || subject === undefined) return pattern === undefined;
    if (subject.kind === "name") {
      const names = [subject.text, ...(subject.aliases ?? [])];
      return names.some((name) => matchesStars(nameKey(pattern.replace(/[ :]\*$/, "")), nameKey(name)));
    }
    if (this.#isAllow && facet.certainty === "unclear") return false;
    const words = commandPattern(pattern);
    return (
      matchesStars(words, subject.text) || (words.endsWith(" *") && matchesStars(words.slice(0, -2), subject.text))
    );
  }

  #coversFile(facet: Facet, { access, path, real }: PathSubject): boolean {
    const { tool, pattern } = this.rule;
    const { paths } = this;
    const isNamed = this.names(facet.names) || tool === (access === "read" ? "Read" : "Edit");
    if (!this.#isAllow) {
      if (!paths) return isNamed && pattern === undefined && facet.certainty !== "guessed";
      // What may not be read may not be changed either, and both writing tools change files.
      const applies = isNamed || (access === "write" && (tool === "Read" || tool === "Write"));
      return applies && (paths.covers(path) || paths.covers(real));
    }
    // With all of bash allowed, its files are the sandbox's business.
    if (facet.isInShell && pattern === undefined && this.names(["bash", "Bash"])) return true;
    if (!isNamed || (pattern !== undefined && !paths?.covers(real))) return false;
    if (access === "read") return true;
    const places = this.#places;
    if (places.isGuarded(real)) return paths?.roots.some((root) => places.isGuarded(root)) === true;
    return (
      places.isInside(real) || paths?.roots.some((root) => root !== places.project && !places.isInside(root)) === true
    );
  }
}
