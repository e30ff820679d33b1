import { thisTool } from "./header.ts";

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
