import type { Defined } from "../../../hub/items.ts";
import { referencesIn, variablesIn } from "../../../hub/references.ts";
import { connectionOf, type Server } from "../../../hub/servers.ts";
import { tokenFields } from "../../../hub/tokens.ts";
import { draftEdit } from "../../../sync/adopt/hub-text.ts";
import { plural } from "../../../system/text.ts";
import { type Fields, isFields, unique } from "../../../system/values.ts";
import { findCommand } from "../../../system/which.ts";
import type { HeldServer } from "../../bill/types.ts";
import { countOf } from "../../usage/usage.ts";
import type { HubEdit } from "../hub-edit.ts";
import type { Setting } from "../setting.ts";
import type { Subject } from "../subject.ts";
import type { Proposal } from "../types.ts";
import { toolsInWords } from "../words.ts";

const FEWEST_CALLS = 3;

/** The clients in which a subagent can bring a server that the main agent does not see, and how each spells that. */
const OWN_SERVERS: Record<string, { key: string; isList?: true; more?: Fields; withholdsEnv?: true }> = {
  "claude-code": { key: "mcpServers", isList: true },
  // It withholds variables that look like secrets, and in a subagent's file does not fill them in either.
  "gemini-cli": { key: "mcp_servers", withholdsEnv: true },
  "qwen-code": { key: "mcpServers" },
  "copilot-cli": { key: "mcp-servers", more: { type: "local", tools: ["*"] } },
};

/** Clients differ in the references that they fill in, and a subagent's file is no place for a token. */
const canCopy = (server: Server) =>
  server.command !== undefined &&
  server.cwd === undefined &&
  referencesIn(server).length + tokenFields(server).length === 0 &&
  !JSON.stringify(server).includes('"~');

const entryFor = ({ name, fields }: Defined): Server =>
  canCopy(fields) ? connectionOf(fields) : { command: "loadout", args: ["mcp", "exec", name] };

function giveServer(hub: HubEdit, agentId: string, serverId: string, targets: string[]): void {
  const [agent, server] = [hub.item(agentId), hub.item(serverId)] as [Defined, Defined];
  const overrides = { ...agent.overrides };
  for (const target of targets) {
    const { key, isList, more } = OWN_SERVERS[target]!;
    const entry = { [server.name]: { ...entryFor(server), ...more } };
    const had = overrides[target]?.[key] ?? (isList ? agent.fields[key] : undefined);
    const others: unknown[] = [had ?? []].flat().filter((one) => one !== server.name);
    overrides[target] = {
      ...overrides[target],
      [key]: isList ? [...others, entry] : { ...(isFields(had) && had), ...entry },
    };
  }
  const { item, write } = draftEdit(hub.workspace, agent, { ...agent, overrides })!;
  hub.write(agentId, agent.file, write, item);
  hub.withhold(serverId, targets);
}

/** A subagent's copy of a server would have none of its filters. */
const isUnfiltered = ({ exposure, tools, listing }: HeldServer) =>
  exposure === "direct" && tools.length === listing?.tools.length;

export function scopeToSubagent(subject: Subject, setting: Setting): Proposal[] {
  if (!subject.is("mcp") || countOf(subject.uses) < FEWEST_CALLS) return [];
  const { id, held, holdings, uses } = subject;
  const [user, ...others] = unique(uses.map(({ by }) => by));
  const isUser = (one: Subject) => one.is("agent") && [one.held.name, one.held.listedAs].includes(user ?? "");
  const agent = others.length === 0 ? setting.subjects.find(isUser) : undefined;
  if (!agent || agent.held.scope !== held.scope || agent.held.plugin || setting.isForSomeProjects(subject)) return [];
  const server = setting.definitionOf(subject) ?? {};
  const canHold = (target: string) =>
    Object.hasOwn(OWN_SERVERS, target) && !(OWN_SERVERS[target]!.withholdsEnv && variablesIn(server).length > 0);
  const targets = subject.targetsToGoBy((target) => canHold(target) && agent.targets.includes(target));
  if (targets.length === 0 || !holdings.every((one) => isUnfiltered(one.held as HeldServer))) return [];
  const how = canCopy(server) ? "gets a copy of its entry" : "starts it with `loadout mcp exec`";
  const canStart = canCopy(server) || findCommand(setting.host, "loadout") !== undefined;
  return [
    {
      action: "subagent",
      subjects: [subject],
      touches: [agent],
      summary: `Give ${id} to ${agent.id} alone, in ${toolsInWords(targets)}`,
      reason: `that subagent made all of its ${plural(countOf(uses), "call")}`,
      doubt: subject.doubtIn(targets),
      caution: `The main agent no longer has it. The subagent ${how}.`,
      byHand: canStart ? undefined : "The subagent would start it with `loadout`. Put that on PATH first.",
      changes: [{ item: id, to: "removed", targets }],
      edit: (hub) => giveServer(hub, agent.id, id, targets),
    },
  ];
}
