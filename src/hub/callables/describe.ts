import { describeServer } from "../servers.ts";
import { maskPlainTokens } from "../tokens.ts";
import type { Stated } from "./keys.ts";

const listed = (verb: string, names: string[] = []) => (names.length > 0 ? [`${verb} ${names.join(", ")}`] : []);

/** What a declaration runs, for someone who has to approve it. */
export function describeProgram(stated: Pick<Stated, "type" | "module" | "command" | "python">): string {
  const { type, module, command: [command, ...args] = [], python } = stated;
  if (command) return `runs ${describeServer(maskPlainTokens({ command, args }))}`;
  return ["runs", module ?? "its code", ...((python ?? type) ? ["with", python ?? type] : [])].join(" ");
}

/** What it asks to reach, a line for each sort. */
export function describeReach({ permissions, dependencies, env = {} }: Stated): string[] {
  const variables = Object.entries(maskPlainTokens({ env }).env).map((pair) => pair.join("="));
  return [
    ...listed("may read", permissions?.read),
    ...listed("may write", permissions?.write),
    ...listed("may connect to", permissions?.network),
    ...listed("may use", dependencies),
    ...listed("is given", variables),
  ];
}
