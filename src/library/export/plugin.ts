import { readFileSync } from "node:fs";
import type { Hook } from "../../hub/hooks.ts";
import { type Defined, FOLDERS, type Skill, slug } from "../../hub/items.ts";
import { activationOf, type RuleFields, summaryOf } from "../../hub/prose.ts";
import { mapStrings, parseReferences, type Piece, writeReferences } from "../../hub/references.ts";
import type { Server } from "../../hub/servers.ts";
import { storedPath } from "../../hub/skills.ts";
import { holdsToken, replaceTokens, tokenFields } from "../../hub/tokens.ts";
import { isLitter } from "../../sync/plan/compare-skill.ts";
import type { Content } from "../../system/atomic.ts";
import { writePage } from "../../system/edit/frontmatter.ts";
import type { Host } from "../../system/host.ts";
import { defined, type Fields, groupBy, mapValues, nonEmpty, pick } from "../../system/values.ts";
import { DIALECTS } from "../../targets/dialects/index.ts";
import { Names } from "./names.ts";
import { type Chosen, type Notes, tokenRefusal } from "./selection.ts";

const CLAUDE = "claude-code";

export interface PluginFile {
  /** From the plugin's root, with `/` separators. */
  name: string;
  content: Content;
  mode?: number;
}

export const jsonFile = (name: string, value: unknown): PluginFile => ({
  name,
  content: { bytes: `${JSON.stringify(value, null, 2)}\n` },
});

function skillFiles(skill: Skill): PluginFile[] {
  return skill.files
    .filter(({ name }) => !isLitter(name))
    .map((file) => {
      const name = `${FOLDERS.skill}/${skill.name}/${file.name}`;
      if (file.link !== undefined) return { name, content: { link: file.link } };
      const path = storedPath(skill.folder, file);
      const bytes = readFileSync(path);
      if (holdsToken(bytes.toString("latin1"))) throw tokenRefusal(skill, path);
      return { name, content: { bytes }, mode: file.mode };
    });
}

function textFile(item: Defined, name: string, text: string): PluginFile {
  const runnable = pick({ ...item.fields, ...item.overrides[CLAUDE] }, ["mcpServers", "hooks"]);
  if (holdsToken(text) || tokenFields(runnable).length > 0) throw tokenRefusal(item, item.file);
  return { name, content: { bytes: text } };
}

/** Claude Code passes over these in a subagent that comes from a plugin. */
const NOT_IN_PLUGINS = ["hooks", "mcpServers", "permissionMode"];

function proseFile(item: Defined, name: string, notes: Notes): PluginFile {
  const dialect = DIALECTS[item.kind === "agent" ? "agent-claude" : "cmd-claude"]!;
  const { native, losses } = dialect.render(item, { name, own: item.overrides[CLAUDE] ?? {} });
  for (const { field, reason } of losses) notes.lose(item, field, reason);
  for (const field of item.kind === "agent" ? Object.keys(pick(native!.fields, NOT_IN_PLUGINS)) : [])
    notes.lose(item, field, "Claude Code ignores it in a plugin's subagent");
  return textFile(item, `${FOLDERS[item.kind]}/${name}.md`, dialect.syntax!.write(native!));
}

/** A plugin has no rules. A skill is the nearest thing: its description is always there, and its text on demand. */
function ruleAsSkill(rule: Defined, name: string, notes: Notes): PluginFile {
  const { description = summaryOf(rule.body, rule.name), globs }: RuleFields = rule.fields;
  const activation = activationOf(rule.fields);
  if (activation === "always" || activation === "globs")
    notes.lose(
      rule,
      "activation",
      "a plugin has no rules, so it became a skill, which the model loads when it sees fit",
    );
  const fields = { name, description, paths: globs, "disable-model-invocation": activation === "manual" || undefined };
  return textFile(rule, `${FOLDERS.skill}/${name}/SKILL.md`, writePage({ fields, body: rule.body }));
}

const asVariable = (name: string) =>
  name
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, "_")
    .replace(/^(?=\d)/, "_");

/** Whoever installs the plugin has neither the secret store nor Loadout, so each secret becomes a variable to set. */
function serverEntry(item: Defined, notes: Notes): Fields | undefined {
  const variables = new Set<string>();
  const variable = (name: string): Piece => (variables.add(asVariable(name)), { kind: "env", name: asVariable(name) });
  const open = (piece: Piece) =>
    piece.kind === "secret"
      ? variable(piece.name)
      : piece.kind === "file"
        ? variable(/#(.+)/.exec(piece.path)?.[1] ?? `${item.name}_secret`)
        : piece;
  const stated = mapStrings({ fields: item.fields, own: item.overrides[CLAUDE] ?? {} }, (text) =>
    writeReferences(parseReferences(text.replace(/^~(?=\/|$)/, () => "${HOME}")).map(open)),
  );
  const { fields, own } = replaceTokens(stated, (_, label) =>
    writeReferences([variable(`${item.name}_${label || "token"}`)]),
  );
  const { native, losses } = DIALECTS["mcp-claude"]!.render({ fields, body: "" }, { name: item.name, own });
  for (const { field, reason } of losses) notes.lose(item, field, reason);
  if (item.fields.expose) notes.lose(item, "expose", "a plugin works without Loadout, so it holds the server itself");
  if (native && variables.size > 0) {
    const message = `the secrets of ${item.id} stay out; whoever uses the plugin has to set ${[...variables].join(", ")}`;
    notes.warnings.push({ path: item.file, message });
  }
  return native && defined(native.fields);
}

function hookEntry(item: Defined) {
  const { event, matcher, command, timeout } = item.fields as Hook;
  const handler = defined({
    type: "command",
    command,
    timeout: timeout && Math.ceil(timeout / 1000),
    ...item.overrides[CLAUDE],
  });
  if (holdsToken(JSON.stringify(handler)) || tokenFields(handler).length > 0) throw tokenRefusal(item, item.file);
  return { event, group: defined({ matcher, hooks: [handler] }) };
}

function warnOfLocalFiles(host: Host, item: Defined, notes: Notes): void {
  const { command = "", args = [] }: Server = item.fields;
  const words = [command, ...args].join(" ");
  if (
    !words.includes(host.home) &&
    !/(?:^|[\s"'])(?:~|\.{1,2}|\.\w+|\$\{?(?:HOME|CLAUDE_PROJECT_DIR)(?::-[^}]*)?\}?["']*)\//.test(words)
  )
    return;
  const hint = "Copy it into the plugin, and name it from ${CLAUDE_PLUGIN_ROOT} there.";
  notes.warnings.push({ path: item.file, message: `${item.id} names a file that is not in the plugin`, hint });
}

/** Everything in a Claude Code plugin but its manifests. */
export function pluginFiles(host: Host, chosen: Chosen[], notes: Notes): PluginFile[] {
  const namesOf = (...kinds: string[]) => chosen.flatMap(({ item }) => (kinds.includes(item.kind) ? item.name : []));
  const [ruleNames, agentNames] = [new Names("-", namesOf("skill", "command")), new Names("-")];
  const servers: [string, Fields][] = [];
  const hooks: ReturnType<typeof hookEntry>[] = [];
  const files = notes.each(chosen, ({ item }): PluginFile[] | undefined => {
    let made: PluginFile[] = [];
    let { name } = item;
    if (item.kind === "skill") made = skillFiles(item);
    else if (item.kind === "rule") made = [ruleAsSkill(item, (name = ruleNames.take(slug(name))), notes)];
    else if (item.kind === "agent") made = [proseFile(item, (name = agentNames.take(slug(name))), notes)];
    else if (item.kind === "command") made = [proseFile(item, name, notes)];
    else {
      const entry = item.kind === "mcp" ? serverEntry(item, notes) : undefined;
      if (entry) servers.push([name, entry]);
      else if (item.kind === "hook") hooks.push(hookEntry(item));
      else return undefined;
      warnOfLocalFiles(host, item, notes);
    }
    notes.exported.push({ item: item.id, name });
    return made;
  });
  const byEvent = mapValues(Object.fromEntries(groupBy(hooks, ({ event }) => event)), (all) =>
    all.map(({ group }) => group),
  );
  return [
    ...files.flat(),
    ...(nonEmpty(hooks) ? [jsonFile("hooks/hooks.json", { hooks: byEvent })] : []),
    ...(nonEmpty(servers) ? [jsonFile(".mcp.json", { mcpServers: Object.fromEntries(servers) })] : []),
  ];
}
