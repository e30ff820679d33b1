import { type Choice, namesIn, TIERS } from "../../hub/model-choice.ts";
import type { Connection, Format } from "../../hub/providers.ts";
import { parseReferences, referencesIn, variablesIn } from "../../hub/references.ts";
import { keyHeaderOf, versionedBase } from "../../models/endpoint.ts";
import { refuseLoop } from "../../models/loop.ts";
import { type ModelRoster, modelsOf, type Target, targetsOf } from "../../models/roster.ts";
import { daemonOrigin } from "../../system/daemon-address.ts";
import { lastingToken, proxyTokenFor, storedToken } from "../../system/daemon-token.ts";
import { canonical } from "../../system/values.ts";
import { NO_KEY, type Route, type Runnable, type Switchable } from "../../targets/switching/switchable.ts";
import { runnable } from "../launcher.ts";
import type { Routing } from "../report.ts";
import type { Store } from "../workspace.ts";

const FORMAT_NAMES: Record<Format, string> = {
  "openai-compatible": "Chat Completions",
  "openai-responses": "the Responses API",
  anthropic: "Anthropic Messages",
  gemini: "the Gemini API",
};
/** Any name that the proxy does not know gets the hub's choice. */
const STAND_IN = "loadout-model";

/** The address that a provider's key is for, if the hub has it as plain text. */
function plainBase({ type, base_url }: Connection): string | undefined {
  const isPlain = referencesIn(base_url).length === 0 && !/[?$]/.test(base_url);
  return isPlain ? versionedBase(type, base_url) : undefined;
}

const wakesByKeyCommand = ({ runsKeyCommand, endsDaemons }: Switchable) => (endsDaemons ? undefined : runsKeyCommand);

const proxyBase = (origin: string, tool: string, format: Format) =>
  `${origin}/for/${tool}/${format === "gemini" ? "v1beta" : "v1"}`;

/** What a tool calls the choice through the proxy. The model's own name lets the tool use what it knows of it. */
export function nameThroughProxy(roster: ModelRoster, choice: Choice): string {
  const name = targetsOf(roster, choice.default)[0]!.model.split("/").at(-1)!;
  return /^\w[\w.:@+[\]-]*$/.test(name) && modelsOf(roster, name)[0] === name ? name : STAND_IN;
}

/** The variable that is the whole key, if the tool can be told its name. */
function keyVariable({ keyVariable: allowed }: Switchable, { api_key = "" }: Connection): string | undefined {
  const [only, ...more] = parseReferences(api_key);
  const isBare = only?.kind === "env" && only.fallback === undefined && more.length === 0;
  return isBare && allowed?.test(only.name) ? only.name : undefined;
}

function whyNotDirect(tool: Switchable, choice: Choice, lists: Target[][]): string | undefined {
  const targets = lists.flat();
  const { name, connection } = targets[0]!.provider;
  const format = connection.type as Format;
  const base = plainBase(connection);
  if (!tool.formats.includes(format)) return `it does not speak ${FORMAT_NAMES[format]}`;
  if (choice.proxy) return "the hub asks for the proxy";
  if (lists.some((list) => list.length > 1)) return "the alias has fallbacks";
  if (targets.some(({ provider }) => provider.name !== name)) return "its tiers are at different providers";
  if (connection.rate_limit) return `${name} has a rate limit`;
  const usual = [keyHeaderOf({ ...connection, auth: undefined }), ...(tool.sendsBearer ? ["bearer"] : [])];
  if (connection.headers || !usual.includes(keyHeaderOf(connection))) return `${name} wants headers of its own`;
  if (base === undefined || (format === "gemini" && !base.endsWith("/v1beta")))
    return `it cannot be given the address of ${name}`;
  if (connection.api_key && !tool.runsKeyCommand && !keyVariable(tool, connection))
    return "it cannot be given this key by reference";
  const isMisread = targets.some(({ model }) => tool.expands?.test(model));
  return isMisread ? "it would not take the model's name as text" : undefined;
}

/** Whether a value in a tool's config runs Loadout for a key, or is the proxy's address. */
export const needsLoadout = (value: unknown) =>
  /provider\W+(?:key|wake)\b.*--url|\/\/127\.0\.0\.1:\d+\/for\//.test(canonical(value));

/** A route to nowhere, which shows the settings that a switch of this tool may own. */
export function blankRoute({ formats }: Switchable): Route {
  return { format: formats[0]!, base: "", model: "", needs: [] };
}

/** Decides how each tool reaches its model. It resolves no reference. */
export class Router {
  readonly #store: Store;
  readonly #roster: ModelRoster;
  readonly #isForReal: boolean;

  constructor(store: Store, roster: ModelRoster, isForReal = false) {
    this.#store = store;
    this.#roster = roster;
    this.#isForReal = isForReal;
  }

  #run(...args: string[]): Runnable {
    const { host, site } = this.#store;
    return runnable(host, site, ["provider", ...args, "--config", site.dir]);
  }

  #direct(tool: Switchable, choice: Choice, { provider, model }: Target): Omit<Route, "needs"> {
    const { name, connection } = provider;
    const base = plainBase(connection)!;
    refuseLoop(this.#store.host, base);
    const modelOf = (named?: string) => (tool.hasTiers && named ? targetsOf(this.#roster, named)[0]!.model : model);
    const tiers = Object.fromEntries(TIERS.map((tier) => [tier, modelOf(choice[tier])])) as Route["tiers"];
    const variable = keyVariable(tool, connection);
    const key = variable
      ? { variable }
      : tool.runsKeyCommand
        ? { keyCommand: this.#run("key", name, "--url", base) }
        : { text: NO_KEY };
    return { format: connection.type as Format, base, model, tiers, ...key };
  }

  #proxied(tool: Switchable, choice: Choice, needs: string[]): Omit<Route, "needs"> {
    const { host } = this.#store;
    const origin = daemonOrigin(host);
    const format = tool.formats[0]!;
    const route = { format, base: proxyBase(origin, tool.id, format), model: nameThroughProxy(this.#roster, choice) };
    const keyCommand = wakesByKeyCommand(tool) && this.#run("key", "--url", origin);
    // The variable has to stay where the provider's key is in it, so the token and the waking go another way.
    if (keyCommand && !needs.includes(tool.prefersVariable!)) return { ...route, keyCommand };
    const lasting = this.#isForReal ? lastingToken(host) : (storedToken(host) ?? "");
    const wake = (tool.runsHook ?? keyCommand) && this.#run("wake", "--url", origin);
    return { ...route, keyCommand, text: proxyTokenFor(lasting, origin), wake };
  }

  route(tool: Switchable, choice: Choice): { route: Route; routing: Routing } {
    const lists = (tool.hasTiers ? namesIn(choice) : [choice.default]).map((name) => targetsOf(this.#roster, name));
    const needs = variablesIn(lists.flat().map(({ provider }) => provider.connection));
    const named = { target: tool.id, model: choice.default };
    const why = whyNotDirect(tool, choice, lists);
    if (why) {
      const wakesProxy = Boolean(wakesByKeyCommand(tool) ?? tool.runsHook);
      return {
        route: { ...this.#proxied(tool, choice, needs), needs },
        routing: { ...named, route: "proxy", reason: why, wakesProxy },
      };
    }
    const [first] = lists[0] as [Target];
    const route = { ...this.#direct(tool, choice, first), needs };
    const key = !first.provider.connection.api_key
      ? "needs no key"
      : route.variable
        ? `reads the key from $${route.variable}`
        : "asks Loadout for the key";
    return {
      route,
      routing: { ...named, route: "direct", reason: `it speaks ${FORMAT_NAMES[route.format]}, and ${key}` },
    };
  }
}
