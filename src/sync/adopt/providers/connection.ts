import { addressFault, type Connection } from "../../../hub/providers.ts";
import { type Piece, writeReferences } from "../../../hub/references.ts";
import { keyHeaderOf } from "../../../models/endpoint.ts";
import { isLoopback, pointsAt } from "../../../models/loop.ts";
import { PRESETS } from "../../../models/presets.ts";
import { daemonOrigin, daemonPort } from "../../../system/daemon-address.ts";
import { proxyTokenFor, storedToken } from "../../../system/daemon-token.ts";
import type { Host } from "../../../system/host.ts";
import { defined, nonEmpty } from "../../../system/values.ts";
import { type Configured, IS_LOGIN } from "../../../targets/provider-readers/configured.ts";
import { NO_KEY } from "../../../targets/switching/switchable.ts";

/** What cc-switch writes into a tool while its proxy has taken that tool over. */
const CC_SWITCH = { key: "PROXY_MANAGED", port: 15721 };
const LOGIN_TOKEN = /^sk-ant-o[ar]t\d/;
const LOGIN_HOST = /(?:^|\.)(?:githubcopilot|chatgpt)\.com$/;
const EXAMPLE_KEY = /^(?:<.*>|(?:sk-)?(?:x{3,}|\.{3}|your[-_ ][-_ a-z]*key(?:[-_ ]here)?))$/i;

/** As the tool would see it in this shell. Undefined while one of its variables is not set. */
function filled({ env }: Host, pieces: Piece[] = []): string | undefined {
  const texts = pieces.map((piece) => (piece.kind === "text" ? piece.text : piece.kind === "env" && env[piece.name]));
  return texts.every(Boolean) ? texts.join("") : undefined;
}

export const addressOf = (host: Host, { url }: Configured) => URL.parse(filled(host, url) ?? "") ?? undefined;

function whyProxy(host: Host, address: URL | undefined, values: (string | undefined)[]): string | undefined {
  const lasting = storedToken(host);
  const tokens = lasting ? [lasting, proxyTokenFor(lasting, daemonOrigin(host))] : [];
  const isOurs =
    address &&
    (pointsAt(daemonPort(host), address.href) || (isLoopback(address) && address.pathname.startsWith("/for/")));
  if (isOurs || tokens.some((token) => values.some((value) => value?.includes(token))))
    return "it points at Loadout's own proxy";
  if (values.includes(CC_SWITCH.key) || (address && pointsAt(CC_SWITCH.port, address.href)))
    return "it points at cc-switch's proxy; `loadout adopt --from cc-switch` takes the providers behind that";
  return undefined;
}

/** Why it cannot be taken. No reason quotes an address, which may hold a key. */
export function whyNot(host: Host, found: Configured): string | undefined {
  const { type, url, key, headers = {}, skip } = found;
  const [text, address, secret] = [filled(host, url), addressOf(host, found), filled(host, key)];
  const proxy = whyProxy(host, address, [secret, ...Object.values(headers).map((value) => filled(host, value))]);
  if (proxy ?? skip) return proxy ?? skip;
  if (LOGIN_TOKEN.test(secret ?? "") || LOGIN_HOST.test(address?.hostname ?? "")) return IS_LOGIN;
  if (!type) return "it has a format that Loadout does not speak";
  if (!url) return "its address is built into the tool; `loadout provider add` has presets";
  const fault = text !== undefined && addressFault(text);
  if (fault) return `its base URL ${fault}`;
  if (EXAMPLE_KEY.test(secret ?? "")) return "its key is a placeholder";
  const wantsKey = PRESETS.some(({ base_url, variable }) => variable && URL.parse(base_url)?.host === address?.host);
  return address && wantsKey && !key && !nonEmpty(headers) ? "it has no key" : undefined;
}

/** In the hub's words, with its keys still in it. For one that `whyNot` lets through. */
export function connectionOf({ type, url, key, auth, headers = {} }: Configured): Connection {
  const plain = { type: type!, base_url: writeReferences(url!) };
  const stated = writeReferences(key ?? []);
  const api_key = stated === "" || stated === NO_KEY ? undefined : stated;
  const named = Object.entries(headers).flatMap(([name, value]) => (value ? [[name, writeReferences(value)]] : []));
  return defined({
    ...plain,
    api_key,
    auth: api_key && auth?.toLowerCase() !== keyHeaderOf(plain) ? auth : undefined,
    headers: nonEmpty(Object.fromEntries(named) as Record<string, string>),
  });
}
