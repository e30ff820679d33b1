import * as v from "valibot";
import { itemId } from "../../hub/items.ts";
import { anyMap, check, flag, list, mapOf, number, text, theirs } from "../../hub/schema.ts";
import { readServer } from "../../hub/servers.ts";
import { tokenFields } from "../../hub/tokens.ts";
import type { Statement } from "../../sync/adopt/hub-text.ts";
import { defined, type Fields, nonEmpty, sameValue } from "../../system/values.ts";
import { DIALECTS } from "../../targets/dialects/index.ts";
import type { DefinedOffer, Haul } from "./haul.ts";

const texts = v.array(text, "a list of text");

const schema = theirs({
  type: text,
  transport: text,
  command: v.union([text, texts], "text or a list"),
  args: texts,
  env: mapOf(text),
  envVars: v.array(v.union([v.string(), v.looseObject({ name: v.string() })], "a name")),
  cwd: text,
  url: text,
  httpUrl: text,
  headers: mapOf(text),
  http_headers: mapOf(text),
  enabledTools: list,
  disabledTools: list,
  description: text,
  tags: list,
  targets: list,
  enabled: flag,
  disabled: flag,
});

const inSeconds = (value: unknown) => check(number("a number"), value) / 1000;
const asIs = (key: string, ...tools: string[]) => tools.map((tool): Reach => [tool, key]);
type Reach = [tool: string, key: string, convert?: (value: unknown) => unknown];

/** Keys that the hub has no field for, and the tools that the managers pass them to. */
const TOOL_KEYS = new Map<string, Reach[]>([
  ["timeout", [...asIs("timeout", "gemini-cli", "qwen-code", "opencode"), ["codex", "tool_timeout_sec", inSeconds]]],
  ["networkTimeout", [["codex", "startup_timeout_sec", inSeconds]]],
  ["startup_timeout_sec", asIs("startup_timeout_sec", "codex")],
  ["tool_timeout_sec", asIs("tool_timeout_sec", "codex")],
  ["trust", asIs("trust", "gemini-cli", "qwen-code")],
  ["oauth", asIs("oauth", "claude-code")],
  ["alwaysAllow", asIs("alwaysAllow", "roo")],
  ["autoApprove", asIs("autoApprove", "cline")],
  ["kiroAutoApprove", asIs("autoApprove", "kiro")],
]);

function overridesFor(haul: Haul, name: string, path: string, others: Fields): Statement["overrides"] {
  const overrides: Statement["overrides"] = {};
  for (const [key, value] of Object.entries(others)) {
    // ruler gives its timeout no unit, and means it for OpenCode alone.
    const reaches =
      key === "timeout" && haul.peer.name === "ruler" ? asIs(key, "opencode") : (TOOL_KEYS.get(key) ?? []);
    if (reaches.length === 0) haul.skip(itemId("mcp", name), path, `the hub has no place for its key ${key}`);
    for (const [toolName, own, convert = (same: unknown) => same] of reaches) {
      const tool = haul.tool(toolName);
      if (tool && (haul.targets?.includes(tool) ?? true))
        overrides[tool] = { ...overrides[tool], [own]: convert(value) };
    }
  }
  return overrides;
}

/** A server as the managers spell it, which is Claude Code's way with further keys. `at` is where it is in `path`. */
export function serverOffer(haul: Haul, path: string, at: string[], raw: unknown): DefinedOffer | undefined {
  const name = at.at(-1)!;
  const entry = check(schema, raw, at);
  const { type, transport, command, args, env, envVars, cwd, url, httpUrl, headers, http_headers, ...rest } = entry;
  const { enabledTools, disabledTools, description, tags, targets, enabled, disabled, ...others } = rest;
  if ((type ?? transport) === "ws") {
    haul.skip(itemId("mcp", name), path, "the hub has no WebSocket servers");
    return undefined;
  }
  const [program, ...leading] = [command ?? []].flat();
  const passed = (envVars ?? []).map((one) => (typeof one === "string" ? one : one.name));
  const variables = { ...Object.fromEntries(passed.map((variable) => [variable, `\${${variable}}`])), ...env };
  const address = url || httpUrl;
  // Given both, the managers take the address.
  const connection = address
    ? { type: (type ?? transport) === "sse" ? "sse" : undefined, url: address, headers: headers ?? http_headers }
    : { command: program, args: [...leading, ...(args ?? [])], env: variables, cwd };
  const tools = defined({ allow: enabledTools, deny: disabledTools });
  const { server } = readServer(defined({ ...connection, tools }), at);
  if (address && (program || nonEmpty(variables)))
    haul.skip(itemId("mcp", name), path, "a server with a url takes no command or env");
  const fields = defined({ ...server, description: description || undefined, tags: nonEmpty(tags) });
  const switches = defined({
    enabled: enabled === false || disabled ? false : undefined,
    targets: haul.tools(targets, path),
  });
  return {
    kind: "mcp",
    name,
    path,
    switches,
    raw,
    stated: { fields, body: "", overrides: overridesFor(haul, name, path, others) },
  };
}

export function offerServers(haul: Haul, path: string, at: string[], servers: unknown): void {
  for (const [name, raw] of Object.entries(check(anyMap, servers ?? {}, at))) {
    haul.try(path, () => {
      const offer = serverOffer(haul, path, [...at, name], raw);
      if (offer) haul.offer(offer);
    });
  }
}

/** The keys that turn one server's entry in a tool into the other's. None if adding and replacing keys cannot. */
function keysBetween(haul: Haul, tool: string, base: DefinedOffer, variant: DefinedOffer): Fields | undefined {
  const { workspace } = haul;
  const [location] = workspace.catalogue.byId(tool)[workspace.site.scope].mcp ?? [];
  const dialect = typeof location === "object" ? DIALECTS[location.dialect ?? ""] : undefined;
  const [before, after] = [base, variant].map(
    ({ name, stated }) => dialect?.render(stated, { name, own: stated.overrides[tool] ?? {} }).native?.fields,
  );
  if (!before || !after || Object.keys(defined(before)).some((key) => after[key] === undefined)) return undefined;
  const keys = Object.fromEntries(Object.entries(after).filter(([key, value]) => !sameValue(value, before[key])));
  // An override cannot refer to a stored secret.
  return tokenFields(keys).length > 0 ? undefined : { ...base.stated.overrides[tool], ...keys };
}

function withhold(haul: Haul, { switches }: DefinedOffer, tool: string): void {
  switches.targets = (switches.targets ?? haul.everyTarget).filter((id) => id !== tool);
}

function offerVariant(haul: Haul, tool: string, variant: DefinedOffer): void {
  const base = haul.offers.get(itemId("mcp", variant.name)) as DefinedOffer | undefined;
  if (!base) return haul.offer({ ...variant, switches: { ...variant.switches, targets: [tool] } });
  if (variant.switches.enabled === false) return withhold(haul, base, tool);
  const keys = base.switches.enabled === false ? undefined : keysBetween(haul, tool, base, variant);
  if (keys) {
    if (nonEmpty(keys)) base.stated.overrides[tool] = keys;
    if (base.switches.targets?.includes(tool) === false) base.switches.targets.push(tool);
    base.raw = [base.raw, variant.raw];
    return;
  }
  const name = haul.freeName("mcp", `${variant.name}-${tool}`);
  withhold(haul, base, tool);
  haul.offer({ ...variant, name, switches: { targets: [tool] } });
  const message = `${tool} has a form of ${variant.name} that overrides cannot express; it is now mcp/${name}`;
  haul.warnings.push({ path: variant.path, message });
}

/** One tool's own servers: each adds to the shared ones or replaces one, and null takes one away. */
export function offerToolServers(haul: Haul, tool: string, path: string, at: string[], servers: unknown): void {
  for (const [name, raw] of Object.entries(check(anyMap, servers ?? {}, at))) {
    haul.try(path, () => {
      const base = haul.offers.get(itemId("mcp", name));
      if (raw === null) return base?.kind === "mcp" && withhold(haul, base, tool);
      const variant = serverOffer(haul, path, [...at, name], raw);
      return variant && offerVariant(haul, tool, variant);
    });
  }
}
