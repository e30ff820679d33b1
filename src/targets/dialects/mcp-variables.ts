import * as v from "valibot";
import { check, mapOf, text } from "../../hub/schema.ts";
import { type Fields, mapValues, nonEmpty, omit } from "../../system/values.ts";
import type { ServerForm } from "./mcp.ts";

/** The keys under which a tool that expands nothing takes the names of variables. */
interface VariableKeys {
  /** A list of variables to pass on under their own names. */
  passed?: string;
  /** The variable that holds a bearer token. */
  bearer: string;
  /** A map from header to variable. */
  headers?: string;
}

const reference = (name: string) => `\${${name}}`;
const names = v.array(text, "a list of names");
const namesByHeader = mapOf(text);

export function variablesUnder(keys: VariableKeys): ServerForm["byName"] {
  return {
    lift(server) {
      const env = Object.entries(server.env ?? {});
      const passed = env.filter(([name, value]) => keys.passed && value === reference(name)).map(([name]) => name);
      const headers: Record<string, string> = {};
      const fromEnv: Record<string, string> = {};
      let bearer: string | undefined;
      for (const [header, value] of Object.entries(server.headers ?? {})) {
        const [, scheme, name] = /^(Bearer )?\$\{([A-Za-z_]\w*)\}$/.exec(value) ?? [];
        if (name && !scheme && keys.headers) fromEnv[header] = name;
        else if (name && scheme && header.toLowerCase() === "authorization") bearer = name;
        else headers[header] = value;
      }
      const lifted = [
        [keys.passed, nonEmpty(passed)],
        [keys.bearer, bearer],
        [keys.headers, nonEmpty(fromEnv)],
      ];
      return {
        rest: { ...server, env: Object.fromEntries(env.filter(([name]) => !passed.includes(name))), headers },
        keys: Object.fromEntries(lifted.filter(([, value]) => value)),
      };
    },
    lower(entry: Fields) {
      const at = <T>(schema: v.GenericSchema<unknown, T>, key?: string) =>
        key === undefined || entry[key] === undefined || entry[key] === null
          ? undefined
          : check(schema, entry[key], [key]);
      const bearer = at(text, keys.bearer);
      return {
        rest: omit(entry, Object.values(keys)),
        env: Object.fromEntries((at(names, keys.passed) ?? []).map((name) => [name, reference(name)])),
        headers: {
          ...mapValues(at(namesByHeader, keys.headers) ?? {}, reference),
          ...(bearer && { Authorization: `Bearer ${reference(bearer)}` }),
        },
      };
    },
  };
}
