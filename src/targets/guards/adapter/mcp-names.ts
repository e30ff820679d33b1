import { CALL_TOOL, gatewayName, gatewayPrefix } from "../../../hub/gateway-names.ts";
import { thisTool } from "./header.ts";
import type { Call, Input } from "./types.ts";

/** The sign between a server's name and its tool's. */
function jointIn(name: string): string | undefined {
  if (thisTool.id === "codex") return name.startsWith("mcp__") ? "__" : undefined;
  return { "copilot-cli": "-", opencode: "_" }[thisTool.id];
}

const plain = (name: string) => name.replace(/\W/g, "_");

function namesIn(hints: string) {
  const found = [...hints.matchAll(/mcp__([\w-]+?)(?:__([\w-]*)|(?![\w-]))/g)];
  return found.map(([hint, server = "", tool]) => ({ hint, server, tool }));
}

/** Some tools join a server's name and its tool's with one sign, or change signs. Names in `hints` tell the parts. */
export function mcpName(name: string, hints: string): string {
  const joint = jointIn(name);
  const bare = name.replace(/^mcp__/, "");
  if (!joint || !bare.includes(joint)) return name;
  const fitting = namesIn(hints).filter(({ server }) => plain(bare).startsWith(plain(server + joint)));
  const exact = fitting.find(({ server, tool }) => tool && plain(bare) === plain(server + joint + tool));
  if (exact) return exact.hint;
  // Of the servers `db` and `db-prod`, `db-prod-query` is the second's.
  fitting.sort((a, b) => b.server.length - a.server.length);
  const owner = fitting[0]?.server ?? bare.slice(0, bare.indexOf(joint));
  return `mcp__${owner}__${bare.slice(owner.length + joint.length)}`;
}

const GATEWAY = "mcp__loadout__";

/** The gateway takes them as JSON text too. */
const argumentsIn = ({ arguments: given }: Input) =>
  ((typeof given === "string" ? JSON.parse(given) : given) ?? {}) as Input;

/** The call of a server's own tool that a call to the gateway stands for. Names in `hints` undo a shortened name. */
export function behindGateway(call: Call, hints: string): Call {
  if (!call.name.startsWith(GATEWAY)) return call;
  const isWrapped = call.name === GATEWAY + CALL_TOOL;
  const served = isWrapped ? String(call.input.name).trim() : call.name.slice(GATEWAY.length);
  if (!served.includes("__")) return call;
  const named = namesIn(hints);
  const exact = named.find(({ server, tool }) => tool && plain(gatewayName(server, tool)) === plain(served));
  const owner = named.find(({ server }) => plain(served).startsWith(plain(gatewayPrefix(server))))?.server;
  const name = exact?.hint ?? `mcp__${owner ? `${owner}__${served.slice(gatewayPrefix(owner).length)}` : served}`;
  return { name, input: isWrapped ? argumentsIn(call.input) : call.input, through: call };
}
