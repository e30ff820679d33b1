import { nameKey } from "../../hub/callables/types.ts";
import { activationOf, type RuleFields, summaryOf } from "../../hub/prose.ts";
import { describeWithTriggers } from "../../hub/triggers.ts";
import { nearNames, toolIndex } from "../../mcp/tool-search.ts";
import { objectIn } from "../../models/wire/cursor.ts";
import { callsIn } from "../../models/wire/media.ts";
import { Disk } from "../../system/disk.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { LoadoutError } from "../../system/errors.ts";
import { cached, uniqueBy } from "../../system/values.ts";
import type { History } from "../history.ts";
import type { Hooks } from "../hooks/hooks.ts";
import type { Session } from "../session.ts";
import { always, builtIn, object, text } from "./define.ts";

const MOST_OFFERED = 5;

/** A skill, or a rule that is not always on. */
interface Loadable {
  name: string;
  description: string;
  isListed: boolean;
  /** Its files, which may be read once it is loaded. */
  folder?: string;
  body(): string;
}

const known = new WeakMap<Session, Loadable[]>();

function gathered({ outfit, gate }: Session): Loadable[] {
  const skills = outfit.skills.map((skill) => ({
    name: skill.name,
    description: describeWithTriggers(skill).description,
    isListed: skill.isListed,
    folder: skill.folder,
    body: () =>
      `${readPage(new Disk().text(skill.file) ?? "").body}${skill.files.length > 1 ? `\n\n[Its files are in ${skill.folder}]` : ""}`,
  }));
  const rules = outfit.rules.flatMap(({ id, name, fields, body }) => {
    const { description = summaryOf(body, name), globs } = fields as RuleFields;
    const about = globs ? `Load it before you work on ${globs.join(", ")}. ${description}` : description;
    return ["globs", "auto"].includes(activationOf(fields))
      ? { name: id, description: about, isListed: true, body: () => body }
      : [];
  });
  return [...skills, ...rules].filter(
    ({ name }) => gate.denial({ tool: loadSkillTool, subject: { kind: "name", text: name } }) === undefined,
  );
}

export const loadables = (session: Session) => cached(known, session, () => gathered(session));

export const bareName = (typed: string) => typed.trim().replace(/^skill\//, "");
const named = (session: Session, typed: string) =>
  loadables(session).find(({ name }) => name === bareName(typed)) ??
  loadables(session).find(({ name }) => nameKey(name) === nameKey(bareName(typed)));

/** Its instructions. A name that is not one is taken for a search. */
export function loadSkill(session: Session, typed: string): string {
  const found = named(session, typed);
  if (found?.folder) session.places.own.add(found.folder);
  if (found) return found.body();
  const all = loadables(session);
  const hits = toolIndex(
    all.map((skill) => ({ server: "", tool: { name: skill.name, description: skill.description }, skill })),
  )(typed, MOST_OFFERED);
  const near = nearNames(
    typed,
    all.map(({ name }) => name),
  ).map((name) => named(session, name)!);
  const offered = uniqueBy([...hits.map(({ skill }) => skill), ...near], ({ name }) => name);
  const lines = offered.map(({ name, description }) => `\n- ${name}: ${description}`);
  throw new LoadoutError("not-found", `there is no skill named ${typed}`, {
    hint: lines.length > 0 ? `These come closest:${lines.join("")}` : undefined,
  });
}

function loadedIn(session: Session, { steps }: History): Loadable[] {
  const turns = steps.filter((step) => step.kind === "turn");
  const calls = turns.flatMap(({ parts, results }) => callsIn(parts).filter((_, at) => results[at]?.isLasting));
  return calls.flatMap(({ input }) => named(session, String(objectIn(input)?.name)) ?? []);
}

/** For one agent. It is told of the skills that compaction has taken, and after a resume can still read their files. */
export function skillReminders(session: Session, history: History): Hooks {
  const loaded = new Set(loadedIn(session, history));
  for (const { folder } of loaded) if (folder) session.places.own.add(folder);
  return {
    afterTool({ use: { input }, output }) {
      if (output.isLasting) loaded.add(named(session, String(input.name))!);
    },
    afterCompaction() {
      const kept = loadedIn(session, history);
      const gone = [...loaded].filter((skill) => !kept.includes(skill));
      for (const skill of gone) loaded.delete(skill);
      const names = gone.map(({ name }) => name).join(", ");
      return { context: names && `These skills are no longer shown. Load again those that you still need: ${names}` };
    },
  };
}

export const loadSkillTool = builtIn<{ name: string }>({
  name: "load_skill",
  description: "Get a skill's instructions.",
  schema: object({ name: text() }),
  isFree: true,
  isReadOnly: always,
  runsAlone: true,
  subject: ({ name }) => ({ kind: "name", text: bareName(name) }),
  run: ({ name }, { agent }) => ({ text: loadSkill(agent.session, name), isLasting: true }),
});
