import { nameKey } from "../../hub/callables/types.ts";
import type { DependencyKind } from "../../hub/dependencies.ts";
import { RunError } from "../../system/run-errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Edition } from "./edition.ts";

/** Holds a skill to the dependencies that it declared. Each method throws for any other. */
export class Reach {
  readonly #runtime: Runtime;
  readonly #edition: Edition;

  constructor(runtime: Runtime, edition: Edition) {
    this.#runtime = runtime;
    this.#edition = edition;
  }

  #declared(kind: DependencyKind): string[] {
    return this.#edition.version.dependencies.flatMap((one) => (one.kind === kind ? one.name : []));
  }

  #refusal(kind: DependencyKind, name: string): RunError {
    const { id, file } = this.#edition.skill;
    const line = `dependencies${file.endsWith(".py") ? " =" : ":"} ["${kind}://${name}"]`;
    return new RunError("PermissionDeniedError", `${id} has not declared ${kind}://${name} among its dependencies`, {
      path: file,
      hint: `Add it: ${line}`,
      data: { dependency: `${kind}://${name}` },
    });
  }

  /** Gives the name as it was declared, since two things may differ in their spelling alone. */
  #allow(kind: DependencyKind, name: string, keyOf: (name: string) => string): string {
    this.#runtime.graph.expect({ kind, name });
    const declared = this.#declared(kind);
    const found = declared.includes(name) ? name : declared.find((one) => keyOf(one) === keyOf(name));
    if (found === undefined) throw this.#refusal(kind, name);
    return found;
  }

  get providers(): string[] {
    return this.#declared("api").map((name) => name.toLowerCase());
  }

  api(name: string): string {
    return this.#allow("api", name, (one) => one.toLowerCase());
  }

  skill(name: string): string {
    return this.#allow("skill", name, nameKey);
  }

  /** Those of the servers behind a name or a capability that it may use. */
  mcp(name: string): string[] {
    const { graph, servers } = this.#runtime;
    graph.expect({ kind: "mcp", name });
    const declared = this.#declared("mcp").flatMap((one) => servers.named(one));
    const among = servers.named(name).filter((server) => declared.includes(server));
    if (among.length === 0) throw this.#refusal("mcp", name);
    return among;
  }
}
