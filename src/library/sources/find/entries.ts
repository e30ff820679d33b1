import { posix } from "node:path";
import * as v from "valibot";
import { keyedEntries, keyedItem } from "../../../hub/defined.ts";
import { HOOK_EVENTS } from "../../../hub/hooks.ts";
import { type KeyedKind, slug } from "../../../hub/items.ts";
import { anyMap, check, mapOf, number, text, theirs } from "../../../hub/schema.ts";
import type { ToolNames } from "../../../hub/tool-rows.ts";
import { parseConfig } from "../../../system/edit/config.ts";
import { formatOf } from "../../../system/edit/parts.ts";
import { attempt, type Problem } from "../../../system/errors.ts";
import { isSameWord } from "../../../system/text.ts";
import { defined, type Fields, isFields, nonEmpty, omit, valueAt } from "../../../system/values.ts";
import { DIALECTS } from "../../../targets/dialects/index.ts";
import { isSwitchedOff, OFF_KEYS } from "../../../targets/dialects/mcp.ts";
import { SERVER_FILE } from "../../remote/registry.ts";
import { readServerJson } from "../../remote/server-json.ts";
import { entryContent } from "../content.ts";
import { textIn } from "../header.ts";
import { SOURCE_LIMITS } from "../limits.ts";
import type { SourceTree } from "../tree.ts";
import { type Form, formAs } from "./forms.ts";
import type { Offer, Troubles } from "./offer.ts";
import { MANIFEST_KEYS, MARKETPLACE_FILE, type Plugin, pluginAt, pluginsOf, rootFor } from "./plugins.ts";

/** One server or hook of a file. Reading it may fail without harm to the others. */
interface Entry {
  key: string;
  name: string;
  version?: string;
  read(): Fields;
}

const overridesFor = (tool: string, own: Fields) => nonEmpty(own) && { [tool]: own };

function serversIn(file: Fields, { dialect = "", tool = "", key, namedBy }: Form): Entry[] {
  // A plugin's .mcp.json may leave out the wrapper, and a file named mcp.json may be VS Code's.
  const isEditors = dialect === "mcp-claude" && !file.mcpServers && isFields(file.servers);
  const wrapped = valueAt(file, isEditors ? ["servers"] : (key ?? ["mcpServers"]));
  const held = wrapped ?? (dialect === "mcp-claude" ? omit(file, ["$schema"]) : {});
  const pairs: [string, unknown][] = Array.isArray(held)
    ? held.map((one) => [
        textIn(valueAt(one, [namedBy ?? "name"])) ?? "",
        isFields(one) ? omit(one, [namedBy ?? "name"]) : one,
      ])
    : Object.entries(check(anyMap, held, key));
  const speaker = DIALECTS[isEditors ? "mcp-vscode" : dialect]!;
  return pairs
    .filter(([name, raw]) => !speaker.skips?.(name, raw))
    .map(([name, raw]) => ({
      key: name,
      name,
      read() {
        const native = { fields: check(anyMap, raw, [name]), body: "" };
        const { fields, own } = speaker.parse(native, name);
        const overrides = overridesFor(isEditors ? "github-copilot" : tool, omit(own, [...OFF_KEYS, "description"]));
        const enabled = isSwitchedOff(own) ? false : undefined;
        return defined({ ...fields, description: textIn(own.description), enabled, overrides });
      },
    }));
}

const handler = theirs({ type: text, command: text, timeout: v.unknown() });
const seconds = v.optional(number("a number of seconds"));
const events = mapOf(v.array(theirs({ matcher: text, hooks: v.array(handler, "a list") }), "a list"));

/** Claude Code's hooks have no names, so each is named after its event and its script, which outlast a reordering. */
function hooksIn(file: Fields, prefix: string, skip: (message: string) => void): Entry[] {
  const taken = new Map<string, number>();
  const declared = check(events, file.hooks ?? omit(file, ["description", "$schema"]), ["hooks"]);
  return Object.entries(declared).flatMap(([typed, groups]) =>
    groups.flatMap(({ matcher, hooks }) => {
      if (!hooks) skip(`a hook for ${typed} is not in Claude Code's form, so it is left out`);
      return (hooks ?? []).flatMap(({ type = "command", command, timeout, ...own }) => {
        const event = HOOK_EVENTS.find((one) => isSameWord(one, typed));
        if (type.toLowerCase() !== "command" || !event) {
          skip(`a hook is left out: the hub has no hooks ${event ? `of type ${type}` : `for ${typed}`}`);
          return [];
        }
        const script = /([\w-]{1,60})\.(?:sh|bash|py|[cm]?[jt]s|rb|cmd|ps1)\b/.exec(command ?? "")?.[1];
        const stem = slug(event.replace(/(?<=[a-z])(?=[A-Z])/g, "-"));
        const plain = script && slug(script) !== stem ? `${stem}-${slug(script)}` : stem;
        taken.set(plain, (taken.get(plain) ?? 0) + 1);
        const key = taken.get(plain) === 1 ? plain : `${plain}-${taken.get(plain)}`;
        const read = () => {
          const limit = check(seconds, timeout, ["timeout"]);
          const overrides = overridesFor("claude-code", own);
          return defined({ event, matcher, command, timeout: limit && Math.round(limit * 1000), overrides });
        };
        return { key, name: `${slug(prefix)}-${key}`, read };
      });
    }),
  );
}

function entriesIn(tree: SourceTree, kind: KeyedKind, path: string, file: Fields, label: string, warnings: Problem[]) {
  const form = formAs(tree, kind, path);
  if (path === SERVER_FILE) {
    const { name, version, fields } = readServerJson(file);
    return [{ key: name, name, version, read: () => fields }];
  }
  if (form.dialect === undefined) {
    return keyedEntries(kind, file).map(({ at, raw }): Entry => ({
      key: at.at(-1)!,
      name: at.at(-1)!,
      read: () => check(anyMap, raw, at),
    }));
  }
  return kind === "mcp" ? serversIn(file, form) : hooksIn(file, label, (message) => warnings.push({ path, message }));
}

/** The servers or the hooks of one file, which may be a manifest that has them inline. */
export function entryOffers(
  tree: SourceTree,
  kind: KeyedKind,
  path: string,
  tools: ToolNames,
  troubles: Troubles,
): Offer[] {
  const offersOf = (file: Fields, plugin: Plugin | undefined, root: string | undefined, keyPrefix = "") =>
    entriesIn(tree, kind, path, file, plugin?.name ?? tree.nameOf(root ?? ""), troubles.warnings).flatMap(
      (entry) =>
        attempt(troubles.errors, `${path} (${entry.name})`, (): Offer => {
          const data = entry.read();
          const { item } = keyedItem(kind, path, [entry.name], data, tools);
          const version = entry.version ?? plugin?.version;
          const place = { path, key: keyPrefix + entry.key, root, plugins: plugin ? [plugin.name] : [] };
          return {
            kind,
            name: entry.name,
            description: item.description,
            version,
            ...place,
            read: () => entryContent(data),
          };
        }) ?? [],
    );
  if (posix.basename(posix.dirname(path)) !== ".claude-plugin") {
    const file = parseConfig(formatOf(path), tree.text(path, SOURCE_LIMITS.indexBytes));
    return offersOf(file, pluginAt(tree, path), rootFor(tree, path));
  }
  return pluginsOf(tree).all.flatMap((plugin) => {
    const inline = plugin.file === path ? [plugin.manifest[MANIFEST_KEYS[kind]]].flat().filter(isFields) : [];
    const prefix = path.endsWith(MARKETPLACE_FILE) ? `${plugin.name}/` : "";
    return inline.flatMap((file) => offersOf(file, plugin, plugin.root, prefix));
  });
}
