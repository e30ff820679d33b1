import * as v from "valibot";
import { slug } from "../../hub/items.ts";
import { writeReferences } from "../../hub/references.ts";
import { check, text } from "../../hub/schema.ts";
import type { Server } from "../../hub/servers.ts";
import { LoadoutError } from "../../system/errors.ts";
import { defined, type Fields, nonEmpty } from "../../system/values.ts";

// The format is described in modelcontextprotocol/registry, docs/reference/server-json.

const optionalText = v.nullish(text);
const many = <T extends v.GenericSchema>(entry: T) => v.nullish(v.array(entry), []);
const setting = { value: optionalText, default: optionalText, isRequired: v.nullish(v.boolean()) };
const variables = v.nullish(v.record(v.string(), v.object(setting)), {});
const input = v.object({ ...setting, type: optionalText, name: optionalText, valueHint: optionalText, variables });
const packaged = v.object({
  registryType: text,
  identifier: text,
  version: optionalText,
  transport: v.nullish(v.object({ type: text })),
  runtimeArguments: many(input),
  packageArguments: many(input),
  environmentVariables: many(input),
});
const schema = v.object({
  name: text,
  description: optionalText,
  version: optionalText,
  packages: many(packaged),
  remotes: many(v.object({ type: text, url: text, headers: many(input), variables })),
});

type Input = v.InferOutput<typeof input>;

/** `io.github.acme/files` is `files`. A last part that says nothing takes its publisher's name. */
export function serverName(registryName: string): string {
  const [publisher = "", name = publisher] = registryName.split("/");
  return slug(/^(?:mcp|server|mcp-server)$/i.test(name) ? publisher.split(".").at(-1)! : name);
}

/** A name such as `GITHUB_TOKEN` from its parts. */
export const variableName = (...parts: string[]) =>
  parts
    .join("_")
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, "_")
    .replace(/^_|_$/g, "")
    .replace(/^(?=\d)/, "_");

const reference = (name: string) => writeReferences([{ kind: "env", name }]);

/** What the user has to supply becomes a reference to a variable. An optional setting without a value is left out. */
function valueOf(server: string, given: Partial<Input>, variable: string): string | undefined {
  const value = given.value ?? given.default;
  if (value === undefined || value === null) return given.isRequired ? reference(variable) : undefined;
  return value.replace(/\$?\{([\w-]+)\}/g, (_whole, name: string) => {
    const known = given.variables && Object.hasOwn(given.variables, name) ? given.variables[name] : undefined;
    return known?.value ?? known?.default ?? reference(variableName(server, name));
  });
}

function argumentsOf(server: string, inputs: Input[]): string[] {
  return inputs.flatMap((one) => {
    const value = valueOf(server, one, variableName(server, one.valueHint ?? one.name ?? "argument"));
    return value === undefined ? [] : one.type === "named" && one.name ? [one.name, value] : [value];
  });
}

function mapOfInputs(server: string, inputs: Input[], variableFor: (name: string) => string) {
  const pairs = inputs.flatMap((one): [string, string][] => {
    const value = one.name ? valueOf(server, one, variableFor(one.name)) : undefined;
    return value === undefined ? [] : [[one.name!, value]];
  });
  return nonEmpty(Object.fromEntries(pairs));
}

function localServer(server: string, from: v.InferOutput<typeof packaged>): Server | undefined {
  const { registryType, identifier, version, transport } = from;
  if ((transport && transport.type !== "stdio") || identifier.startsWith("-")) return undefined;
  const env = mapOfInputs(server, from.environmentVariables, (name) => name);
  const [before, after] = [argumentsOf(server, from.runtimeArguments), argumentsOf(server, from.packageArguments)];
  const pinned = version ? `${identifier}@${version}` : identifier;
  const image = version && !/[:@][^/]*$/.test(identifier) ? `${identifier}:${version}` : identifier;
  const passed = Object.keys(env ?? {}).flatMap((name) => ["-e", name]);
  const [command, ...args] =
    new Map([
      ["npm", ["npx", "-y", ...before.filter((word) => word !== "-y"), pinned, ...after]],
      ["pypi", ["uvx", ...before, pinned, ...after]],
      ["oci", ["docker", "run", "-i", "--rm", ...passed, ...before, image, ...after]],
      ["nuget", ["dnx", ...before, pinned, "--yes", ...(after.length > 0 ? ["--", ...after] : [])]],
    ]).get(registryType) ?? [];
  return command === undefined ? undefined : defined({ command, args, env });
}

/** A registry's description of a server, in the hub's vocabulary: its first package that can be started, else its address. */
export function readServerJson(document: Fields): { name: string; version?: string; fields: Fields } {
  const entry = check(schema, document.server ?? document);
  const name = serverName(entry.name);
  const remote = entry.remotes.find(({ type }) => type !== "sse") ?? entry.remotes[0];
  const server =
    entry.packages.map((one) => localServer(name, one)).find(Boolean) ??
    (remote && {
      url: valueOf(name, { value: remote.url, variables: remote.variables }, ""),
      type: remote.type === "sse" ? "sse" : undefined,
      headers: mapOfInputs(name, remote.headers, (header) => variableName(name, header)),
    });
  if (!server) throw new LoadoutError("invalid", "the server has no address, and no npm, PyPI, OCI or NuGet package");
  const fields = defined({ ...server, description: entry.description ?? undefined });
  return { name, version: entry.version ?? undefined, fields };
}
