import { dirname, join } from "node:path";
import * as v from "valibot";
import { HOOK_EVENTS } from "../../hub/hooks.ts";
import { itemId, slug } from "../../hub/items.ts";
import { anyMap, check, flag, mapOf, number, oneOf, text, theirs } from "../../hub/schema.ts";
import { isSameWord, splitBom } from "../../system/text.ts";
import { cached, canonical, defined, isFields, nonEmpty, unique } from "../../system/values.ts";
import type { DefinedOffer, Haul } from "./haul.ts";

const filesNamed = ({ store }: Haul, stem: string) => [".jsonc", ".json"].map((ending) => join(store, stem + ending));

const handlerSchema = theirs({
  type: text,
  command: text,
  matcher: text,
  timeout: number("a number of seconds"),
  name: text,
  description: text,
  enabled: flag,
});
const eventsSchema = mapOf(v.array(anyMap, "a list of hooks"));

/** rulesync has Cursor's names for events. */
const eventFor = (name: string) =>
  name === "beforeSubmitPrompt" ? "UserPromptSubmit" : HOOK_EVENTS.find((event) => isSameWord(event, name));

/** Without one of these, the command would be another, or would run more often. */
const ESSENTIAL_KEYS = ["args", "env", "shell", "if", "commandRegex"];

/** A hook has no name in rulesync, so it gets one from its event and the script that it runs. */
function nameFor(event: string, command: string): string {
  const script = /([\w-]+)\.(?:sh|bash|py|[cm]?[jt]s|rb|ps1)\b/.exec(command)?.[1] ?? /[\w-]+/.exec(command)?.[0] ?? "";
  return slug(`${event.replace(/(?<=[a-z])(?=[A-Z])/g, "-")}-${script.slice(0, 40)}`);
}

function hookOffer(haul: Haul, path: string, at: (string | number)[], raw: unknown): DefinedOffer | undefined {
  const eventName = String(at.at(-2));
  const {
    type = "command",
    command = "",
    matcher,
    timeout,
    name,
    description,
    enabled,
    ...others
  } = check(handlerSchema, raw, at);
  const event = eventFor(eventName);
  const stem = name ? slug(name) : nameFor(eventName, command);
  const skip = (reason: string) => void haul.skip(itemId("hook", stem), path, reason);
  const essential = ESSENTIAL_KEYS.find((key) => key in others);
  if (!event) return skip(`the hub has no event like ${eventName}`);
  if (type !== "command" || command.trim() === "") return skip("the hub holds only hooks that run a command");
  if (essential) return skip(`the hub's hooks have no ${essential}; put that into the command`);
  if (nonEmpty(others)) skip(`the hub has no place for its ${Object.keys(others).join(", ")}`);
  const fields = defined({
    event,
    matcher: matcher || undefined,
    // As rulesync does: Claude Code runs a hook in whatever folder the session has moved to.
    command: haul.workspace.site.root
      ? command.replace(/^(?:\.\/|(?=\.[\w-]+\/))/, () => '"${CLAUDE_PROJECT_DIR:-.}"/')
      : command,
    timeout: timeout ? timeout * 1000 : undefined,
    description,
  });
  const switches = enabled === false ? { enabled } : {};
  return { kind: "hook", name: stem, path, switches, raw, stated: { fields, body: "", overrides: {} } };
}

export function readHooks(haul: Haul): void {
  haul.config(filesNamed(haul, "hooks"), ({ hooks, ...blocks }, path) => {
    const known = new Map<string, DefinedOffer>();
    const readEvents = (events: unknown, at: string[], tool?: string, replaced = new Map<string, string[]>()) => {
      for (const [event, handlers] of Object.entries(check(eventsSchema, events ?? {}, at))) {
        for (const [index, raw] of handlers.entries()) {
          const found = haul.try(path, () => hookOffer(haul, path, [...at, event, index], raw));
          if (!found) continue;
          const { switches } = cached(known, canonical(found.stated.fields), () => {
            const offer = {
              ...found,
              name: haul.freeName("hook", found.name),
              switches: { ...found.switches, targets: [] },
            };
            haul.offer(offer);
            return offer;
          });
          const rest = replaced.get(event) && haul.everyTarget.filter((id) => !replaced.get(event)!.includes(id));
          const tools = tool ? [tool] : rest;
          switches.targets = tools && switches.targets && unique([...switches.targets, ...tools]);
        }
      }
    };
    const owns = Object.entries(blocks).flatMap(([name, block]) => {
      const [tool] = isFields(block) && isFields(block.hooks) ? (haul.tools([name], path) ?? []) : [];
      return tool ? { name, tool, events: (block as { hooks: object }).hooks } : [];
    });
    // A tool's own list for an event takes the place of the shared one.
    const replaced = new Map<string, string[]>();
    for (const { tool, events } of owns)
      for (const event of Object.keys(events)) cached(replaced, event, () => []).push(tool);
    readEvents(hooks, ["hooks"], undefined, replaced);
    for (const { name, tool, events } of owns) readEvents(events, [name, "hooks"], tool);
    if ([...known.values()].some(({ stated }) => String(stated.fields.command).includes(".rulesync/"))) {
      const hint = "Keep the script there, or move it and change the command in the hub's hooks/hooks.yaml.";
      haul.warnings.push({ path, message: "a hook runs a script that is in .rulesync", hint });
    }
  });
}

const TOOL_NAMES = ["Bash", "Read", "Edit", "Write", "WebFetch", "WebSearch", "Grep", "Glob", "NotebookEdit", "Agent"];
/** Claude Code checks a path under these names only. */
const PATH_RULES = new Map([
  ["Write", "Edit"],
  ["NotebookEdit", "Edit"],
  ["Glob", "Read"],
]);

const permissionSchema = mapOf(mapOf(oneOf(["allow", "ask", "deny"])));

function readPermissions(haul: Haul): void {
  haul.config(filesNamed(haul, "permissions"), ({ permission, ...blocks }, path) => {
    for (const [category, patterns] of Object.entries(check(permissionSchema, permission ?? {}, ["permission"]))) {
      const tool = TOOL_NAMES.find((name) => name.toLowerCase() === category) ?? category;
      if (tool === category && !/^(?:mcp__|[A-Z])/.test(category)) {
        haul.skip("permissions", path, `Claude Code's rules have no tool like ${category}`);
        continue;
      }
      for (const [pattern, list] of Object.entries(patterns)) {
        haul.guards.push({ list, path, rule: pattern === "*" ? tool : `${PATH_RULES.get(tool) ?? tool}(${pattern})` });
      }
    }
    for (const [name, block] of Object.entries(blocks)) {
      if (isFields(block))
        haul.skip("permissions", path, `the hub's permissions are for every tool, so the block for ${name} stays out`);
    }
  });
}

export function readGuards(haul: Haul): void {
  readPermissions(haul);
  const { disk } = haul.workspace;
  const path = [join(haul.store, ".aiignore"), join(dirname(haul.store), ".rulesyncignore")].find((one) =>
    disk.has(one),
  );
  if (path === undefined) return;
  const lines = splitBom(haul.try(path, () => disk.text(path)) ?? "")[1].split(/[\r\n]/);
  for (const rule of lines.map((line) => line.trim()).filter((line) => line !== "" && !line.startsWith("#"))) {
    if (rule.startsWith("!"))
      haul.skip("permissions", path, `the hub's paths have no exceptions, so ${rule.slice(1)} is denied too`);
    else haul.guards.push({ list: "paths", rule, path });
  }
}
