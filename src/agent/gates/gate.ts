import type { Scope } from "../../hub/items.ts";
import type { Effect, Rule } from "../../hub/permissions.ts";
import type { Host } from "../../system/host.ts";
import type { Run } from "../../system/run.ts";
import { canonical } from "../../system/values.ts";
import { waitFor } from "../../system/waiting.ts";
import type { AgentAsk } from "../published.ts";
import type { Agent, Use } from "../types.ts";
import { type Facet, facetsOf, type Judged } from "./facets.ts";
import { TEAM_TOOLS } from "./given-rules.ts";
import type { Places } from "./places.ts";
import { Matcher } from "./rules.ts";

export type Layer = { scope: Scope } & Record<Effect, Rule[]>;

const LONGEST_PART = 200;

/** What an answer of "always" holds for. */
const keyOf = ({ tool, subject }: Use) =>
  TEAM_TOOLS.includes(tool.name)
    ? "team"
    : canonical([tool.name, subject?.kind === "path" ? subject.real : subject?.text]);

function describe({ tool, subject, certainty }: Facet): string {
  if (certainty === "unclear") return "this line, which is too involved to be judged part by part (plain commands are)";
  return subject === undefined ? tool : `${tool}(${subject.kind === "path" ? subject.real : subject.text})`;
}

/** Every call of every agent of a run passes here: first the denies, then the project's rules, the user's, and a question. */
export class Gate {
  readonly denies: Matcher[];
  readonly allows: Matcher[];
  readonly #layers: { ask: Matcher[]; allow: Matcher[] }[];
  readonly #host: Host;
  readonly #places: Places;
  readonly #ask: AgentAsk | undefined;
  readonly #always = new Set<string>();
  #asking: Promise<unknown> = Promise.resolve();

  /** The project's layer comes first. */
  constructor(host: Host, places: Places, layers: Layer[], ask: AgentAsk | undefined) {
    const matchers = (layer: Layer, effect: Effect) =>
      layer[effect].map((rule) => new Matcher(rule, effect, layer.scope, places));
    this.denies = layers.flatMap((layer) => matchers(layer, "deny"));
    this.#layers = layers.map((layer) => ({ ask: matchers(layer, "ask"), allow: matchers(layer, "allow") }));
    this.allows = this.#layers.flatMap(({ allow }) => allow);
    this.#host = host;
    this.#places = places;
    this.#ask = ask;
  }

  /** Why no call of a tool can pass. It is then not offered. */
  banOn(tool: Judged["tool"]): string | undefined {
    return this.denial({ tool });
  }

  /** Whether a rule denies a tool or has it asked about, so that the harness may not do the same unasked. */
  objectsTo(tool: Judged["tool"]): boolean {
    return (this.denial({ tool }) ?? this.doubt({ tool: { ...tool, isFree: true } })) !== undefined;
  }

  /** Why a call is denied, whatever anybody says. */
  denial(use: Judged): string | undefined {
    for (const facet of facetsOf(this.#host, this.#places, use)) {
      const { subject } = facet;
      const denied = this.denies.find((deny) => deny.covers(facet));
      if (denied) {
        const part = `, which covers ${describe({ ...facet, certainty: undefined }).slice(0, LONGEST_PART)}`;
        return `Denied by the permission rule ${denied.rule.text}${use.subject?.kind === "command" ? part : ""}.`;
      }
      if (subject?.kind !== "path" || !this.#places.isClosed(subject.real)) continue;
      if (subject.access === "write" || !this.#places.isOwn(subject.real))
        return `Denied: ${subject.path} is in Loadout's state folder.`;
    }
    return undefined;
  }

  /** Why a call that is not denied needs a yes. None if the rules let it through. */
  doubt(use: Judged): string | undefined {
    const { subject } = use;
    const facets = facetsOf(this.#host, this.#places, use);
    const line = subject?.kind === "command" ? subject.text.trim() : undefined;
    const isSpelledOut = ({ rule }: Matcher) => rule.tool === "Bash" && rule.pattern === line && !line?.includes("*");
    for (const facet of facets) {
      const matches = (rule: Matcher) => rule.covers(facet);
      const layer = this.#layers.find(({ ask, allow }) => ask.some(matches) || allow.some(matches));
      const asked = layer?.ask.find(matches);
      if (asked) return `the permission rule ${asked.rule.text} asks first`;
      if (layer || this.#needsNoRule(facet) || (line !== undefined && this.allows.some(isSpelledOut))) continue;
      const path = facet.subject?.kind === "path" ? facet.subject : undefined;
      const isGuarded = path?.access === "write" && this.#places.isGuarded(path.real);
      return `no rule allows ${describe(facet)}${isGuarded ? ", where .git and a hub need a rule that names them" : ""}`;
    }
    return undefined;
  }

  #needsNoRule({ subject, isFree, certainty }: Facet): boolean {
    if (certainty === "guessed" || isFree) return true;
    if (subject?.kind !== "path" || subject.access === "write") return false;
    return (!this.#places.isGuest && this.#places.isInside(subject.real)) || this.#places.isOwn(subject.real);
  }

  /** Gives the refusal of a call that is not denied outright, if there is one. `hookAsks` is a hook's reason to ask. */
  async pass(agent: Agent, use: Use, hookAsks: string | undefined, run: Run): Promise<string | undefined> {
    const reason = hookAsks ?? this.doubt(use);
    if (reason === undefined) return undefined;
    const ask = this.#ask;
    if (!ask) return `Permission denied: ${reason}, and there is nobody to ask.`;
    // One question at a time, though calls and teammates run side by side.
    const answered = this.#asking.then(async () => {
      run.signal.throwIfAborted();
      if (hookAsks === undefined && this.#always.has(keyOf(use))) return true;
      const question = { agent: agent.name, tool: use.tool.name, input: structuredClone(use.input), reason };
      const answer = await waitFor((async () => ask(question, run.signal))(), run.signal);
      if (answer === "always") this.#always.add(keyOf(use));
      return answer === true || answer === "always";
    });
    this.#asking = answered.catch(() => {});
    return (await answered) ? undefined : "Permission denied by the user.";
  }
}
