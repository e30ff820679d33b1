import { itemId, type Skill } from "../../hub/items.ts";
import { type Hub, isBroken } from "../../hub/load.ts";
import { didYouMean } from "../../hub/schema.ts";
import { shellWord } from "../../system/shell-words.ts";
import { isFields } from "../../system/values.ts";
import { quote, type Remark } from "./finding.ts";
import { ownKey } from "./spec.ts";
import type { PageSubject } from "./subject.ts";

const NEEDS = ["commands", "mcp"];

const isList = (value: unknown) =>
  value === null || [value].flat().every((entry) => typeof entry === "string" || typeof entry === "number");

/** The hub reads these keys leniently, so one in another shape would do nothing without a word. */
function* shapes(subject: PageSubject): Generator<Remark> {
  const wrong = (at: string[], fault: string, hint: string): Remark => {
    const message = `${quote(at.join("."))} ${fault}, so it has no effect`;
    return { severity: "warning", rule: "key-shape", line: subject.lineOf(...at), message, hint };
  };
  for (const key of ["trigger", "triggers"]) {
    const found = ownKey(subject, key);
    if (found && !isList(found.value))
      yield wrong(found.at, "is not a list of phrases", `Write ${key}: [one phrase, another].`);
  }
  const { at = [], value = {} } = ownKey(subject, "dependencies") ?? {};
  const hint = "Write dependencies: { commands: [git], mcp: [github] }.";
  if (!isFields(value)) return yield wrong(at, "is not a map", hint);
  for (const [key, names] of Object.entries(value)) {
    if (NEEDS.includes(key.toLowerCase())) {
      if (!isList(names)) yield wrong([...at, key], "is not a list of names", hint);
    } else if (/^(?:command|cmds?|bins?|mcps|mcp[_-]?servers?|servers?)$/i.test(key)) {
      yield wrong([...at, key], "is not a key that Loadout reads", didYouMean(key, NEEDS));
    }
  }
}

/** `hubs` are those whose servers the skill can count on. */
export function checkNeeds(subject: PageSubject<Skill>, hubs: Hub[]): Remark[] {
  const isKnown = (id: string) => hubs.some((hub) => hub.items.has(id) || isBroken(hub, id));
  const missing = subject.item.needs.mcp.filter((name) => !isKnown(itemId("mcp", name)));
  const line = missing.length > 0 ? subject.lineOf(...(ownKey(subject, "dependencies")?.at ?? []), "mcp") : undefined;
  return [
    ...shapes(subject),
    ...missing.map((name): Remark => {
      const message = `the skill needs the MCP server ${quote(name)}, which no hub here has`;
      const hint = `Add it with \`loadout add\`, or start it with \`loadout new mcp ${shellWord(quote(name).slice(1, -1))}\`.`;
      return { severity: "error", rule: "missing-server", line, message, hint };
    }),
  ];
}
