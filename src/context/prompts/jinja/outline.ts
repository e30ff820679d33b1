/** A variable that a template reads and does not set. */
export interface Use {
  name: string;
  line: number;
  /** Followed by `is defined` or `| default`. */
  isGuarded: boolean;
  /** In a macro or a block, which runs after the template's top level. */
  isLate: boolean;
  block?: string;
}

/** Whether a name is set at one point of a template. */
type Bound = (name: string) => boolean;

/** Another template, named in `extends`, `include` or an import. */
export interface Reference {
  name: string;
  line: number;
  isParent: boolean;
  isOptional: boolean;
  isBound: Bound;
  isLate: boolean;
}

/** What a template needs and gives, in every branch. MiniJinja's JavaScript binding tells none of it. */
export class Outline {
  readonly uses: Use[] = [];
  readonly mentioned = new Set<string>();
  /** The variables of which it works out a length, a sum or the like. */
  readonly measured = new Set<string>();
  readonly references: Reference[] = [];
  /** What its top level sets, which its parents and its children see too. */
  readonly exported = new Map<string, number>();
  /** What is set where each block stands, which a child's version of the block sees too. */
  readonly blocks = new Map<string, Bound>();
  /** The keys of each map that it spells out, in their order. */
  readonly keyOrders: string[][] = [];
  /** The names that it gives to imported templates. */
  readonly modules = new Set<string>();
  /** Whether an expression chooses a template, so that any may be needed. */
  choosesTemplates = false;
  /** Each name has the count of names that its scope held before it. */
  readonly #frames: { names: Map<string, number>; isLate?: boolean; block?: string }[] = [{ names: this.exported }];

  get #isLate(): boolean {
    return this.#frames.some(({ isLate }) => isLate);
  }

  get #bound(): Bound {
    const scopes = this.#frames.map(({ names }) => ({ names, count: names.size }));
    return (name) => scopes.some(({ names, count }) => (names.get(name) ?? count) < count);
  }

  read(name: string, line: number, isGuarded: boolean): void {
    this.mentioned.add(name);
    if (this.#frames.some(({ names }) => names.has(name))) return;
    const block = this.#frames.findLast((frame) => frame.block !== undefined)?.block;
    this.uses.push({ name, line, isGuarded, isLate: this.#isLate, block });
  }

  refer(reference: Omit<Reference, "isBound" | "isLate">): void {
    this.references.push({ ...reference, isBound: this.#bound, isLate: this.#isLate });
  }

  set(names: string[]): void {
    const scope = this.#frames.at(-1)!.names;
    for (const name of names) if (!scope.has(name)) scope.set(name, scope.size);
  }

  enter(names: string[] = [], kind: { isLate?: boolean; block?: string } = {}): void {
    if (kind.block !== undefined) this.blocks.set(kind.block, this.#bound);
    this.#frames.push({ names: new Map(), ...kind });
    this.set(names);
  }

  leave(): void {
    this.#frames.pop();
  }
}
