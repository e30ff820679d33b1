import { dirname, relative } from "node:path";
import type { McpTool } from "../../../mcp/types.ts";
import { groupBy, sum, unique } from "../../../system/values.ts";
import { inCodex } from "../../../targets/guards/own-rules.ts";
import type { HeldEntry, HeldRule, Overflow } from "../types.ts";
import type { Connected, Load, Piece, Request } from "./client.ts";
import { forCodex } from "./schemas.ts";
import * as words from "./wording.ts";

const { SHARED, once } = words;

const LONGEST_DESCRIPTION = 1024;
const LONGEST_SUMMARY = 250;
/** What is left of 4 KB for the lines of deferred servers. */
const SUMMARY_BYTES = 3974;
/** Its own four skills, which come first: their lines without descriptions, and the descriptions. */
const BUILT_IN = { bytes: 200, descriptions: [570, 624, 106, 225], tokensPerCharacter: 0.2 };

/** A plugin's skills are named from the folder of its marketplace. */
const rootOf = ({ path, plugin }: HeldEntry) =>
  (plugin && /^.*[\\/]plugins[\\/]cache[\\/][^\\/]+/.exec(path)?.[0]) ||
  /^.*[\\/]skills(?=[\\/])/.exec(path)?.[0] ||
  dirname(path);

const lineOf = (skill: HeldEntry, description: string) =>
  `- ${skill.listedAs}: ${description && `${description} `}(file: r0/${relative(rootOf(skill), skill.path)})\n`;

/** It counts a line as its bytes, rounded up to a token of four. */
const sizeOf = (line: string) => Math.ceil(Buffer.byteLength(line) / 4) * 4;

/** The greatest length to which every description can be cut so that the list fits. */
function evenLength(sizeAt: (length: number) => number, budget: number, longest = LONGEST_DESCRIPTION): number {
  let [low, high] = [0, longest];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (sizeAt(middle) <= budget) low = middle;
    else high = middle - 1;
  }
  return low;
}

function skillList({ skills, skillBudget = Infinity, options }: Load): Request {
  const inOrder = skills.toSorted((a, b) => a.scope.localeCompare(b.scope) || words.byName(a, b));
  const describe = (skill: HeldEntry, length: number) =>
    options.describesSkills ? skill.description.replace(/\s+/g, " ").slice(0, length) : "";
  const builtIn = (length: number) =>
    options.describesSkills ? sum(BUILT_IN.descriptions.map((size) => Math.min(size, length))) : 0;
  const sizeAt = (length: number) =>
    BUILT_IN.bytes + builtIn(length) + sum(inOrder.map((skill) => sizeOf(lineOf(skill, describe(skill, length)))));
  const length = evenLength(sizeAt, skillBudget);
  const items: Overflow["items"] = [];
  let room = skillBudget - BUILT_IN.bytes - builtIn(length);
  const lines = inOrder.flatMap((skill) => {
    const text = lineOf(skill, describe(skill, length));
    const fits = sizeOf(text) <= room;
    if (!fits) items.push({ item: skill.id, loses: "entry" });
    else if (describe(skill, length) !== describe(skill, LONGEST_DESCRIPTION))
      items.push({ item: skill.id, loses: length === 0 ? "description" : "part of its description" });
    room -= fits ? sizeOf(text) : 0;
    return fits ? { item: skill.id, text } : [];
  });
  const roots = unique(skills.map(rootOf)).map((root) => `- \`r0\` = \`${root}\`\n`);
  const displaced = Math.round((builtIn(LONGEST_DESCRIPTION) - builtIn(length)) * BUILT_IN.tokensPerCharacter);
  const hint = "Switch skills off, or give them `expose: search`.";
  return {
    pieces: [
      ...lines,
      ...once(roots.length > 0, SHARED.skills, roots.join("")),
      ...once(displaced > 0, SHARED.displaced, -displaced),
    ],
    overflow: { budget: skillBudget, needed: sizeAt(LONGEST_DESCRIPTION), items, hint },
  };
}

function agentPieces({ agents, options }: Load): Piece[] {
  // With `tool_search`, the tool that lists them is itself deferred.
  if (options.mode === "search") return [];
  const roleOf = (agent: HeldEntry) => {
    const model = words.textAt(agent, "model");
    const fixed = model && `\n- This role's model is set to \`${model}\` and cannot be changed.`;
    return words.inJson(`${agent.listedAs}: {\n${agent.description}${fixed}\n}\n`);
  };
  // The first subagent brings a parameter that describes the built-in roles too.
  return [...once(agents.length > 0, SHARED.agents, 459), ...words.each(agents, roleOf)];
}

function rulePieces({ rules, options }: Load): Piece[] {
  let room = Number(options.projectDocBytes);
  const isDocument = ({ path }: HeldRule) => !path.endsWith(".toml");
  const pieces = words.alwaysOn(rules).map((rule) => {
    const bytes = Buffer.from(rule.text);
    const isCapped = rule.scope === "project" && isDocument(rule);
    const kept = isCapped ? bytes.subarray(0, Math.max(room, 0)) : bytes;
    if (isCapped) room -= bytes.length + 2;
    return { ...words.ownerOf(rule), text: kept.length > 0 ? `${kept.toString()}\n\n` : "" };
  });
  const scopes = groupBy(rules.filter(isDocument), ({ scope }) => scope);
  const place = scopes.has("project") ? ` for ${String(options.cwd)}` : "";
  const heading = `# AGENTS.md instructions${place}\n\n<INSTRUCTIONS>\n${scopes.size > 1 ? "--- project-doc ---\n\n" : ""}</INSTRUCTIONS>\n`;
  return [...once(scopes.size > 0, SHARED.rules, heading), ...pieces];
}

const definitionOf = (tool: McpTool) =>
  words.listed({
    type: "function",
    name: inCodex(tool.name),
    description: tool.description ?? "",
    strict: false,
    parameters: forCodex(words.schemaOf(tool)),
  });

const namespaceOf = ({ name }: Connected) => `mcp__${inCodex(name)}`;

function summaryOf(server: Connected, length: number): string {
  const summary = length > 3 ? words.cut(server.instructions?.trim().split("\n")[0] ?? "", length, "...") : "";
  return `- ${namespaceOf(server)}${summary && `: ${summary}`}\n`;
}

function serverPieces({ servers, defers }: Load): Piece[] {
  const offering = servers.filter(({ tools }) => tools.length > 0);
  const deferred = offering.filter(({ isAlwaysLoaded }) => defers && !isAlwaysLoaded);
  const sizeAt = (length: number) => sum(deferred.map((server) => Buffer.byteLength(summaryOf(server, length))));
  const length = evenLength(sizeAt, SUMMARY_BYTES, LONGEST_SUMMARY);
  return offering.flatMap((server) => {
    const [name, isDeferred] = [namespaceOf(server), deferred.includes(server)];
    const description = server.instructions?.trim() || `Tools in the ${name} namespace.`;
    const text = isDeferred
      ? summaryOf(server, length)
      : JSON.stringify({ type: "namespace", name, description, tools: [] });
    return [{ item: server.item, text }, ...words.toolsOf(server, definitionOf, isDeferred)];
  });
}

export function codexRequest(load: Load): Request {
  const { pieces, overflow } = skillList(load);
  const { servers, options } = load;
  return {
    pieces: [
      ...pieces,
      ...agentPieces(load),
      ...rulePieces(load),
      ...once(servers.length > 0 && options.mode !== "code", SHARED.resources, 369),
      ...serverPieces(load),
    ],
    overflow,
  };
}
