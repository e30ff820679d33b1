import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { Narrowing } from "../../hub/locate.ts";
import { type Choice, choiceIn } from "../../hub/model-choice.ts";
import { modelRoster } from "../../models/roster.ts";
import { withSessionValues } from "../../system/displaced-variables.ts";
import { LoadoutError, type Problem, toError } from "../../system/errors.ts";
import { runInForeground } from "../../system/foreground.ts";
import { type Host, withVariables } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { defined } from "../../system/values.ts";
import { findCommand } from "../../system/which.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import {
  commonVariables,
  KEEP_TO_FILES,
  type Launch,
  LAUNCHES,
  programOf,
  type Session,
} from "../../targets/switching/sessions.ts";
import { faultsOf, typedChoice } from "./check-choice.ts";
import { nameThroughProxy } from "./route.ts";

const launchOf = (program: string) => (Object.hasOwn(LAUNCHES, program) ? LAUNCHES[program] : undefined);

/** The model for one command: as typed, or else the hubs', where a project's wins. It throws if that could not work. */
export function sessionChoice(host: Host, narrowing: Narrowing, typed: Partial<Choice>, command: string) {
  const roster = modelRoster(host, { ...narrowing, names: BUILT_IN });
  const stated = typed.default === undefined ? choiceIn(roster.layers, launchOf(programOf(host, command))?.id) : {};
  if (!stated) {
    const [fault] = roster.errors;
    if (fault) throw toError(fault);
    throw new LoadoutError("usage", "no model is named", { hint: "Give --model PROVIDER/MODEL." });
  }
  const choice = typedChoice({ ...stated, ...defined(typed) } as Choice);
  const [fault] = faultsOf(host, roster, choice);
  if (fault) throw fault;
  return { choice, model: nameThroughProxy(roster, choice) };
}

export function sessionWarnings(host: Host, command: string): Problem[] {
  const program = programOf(host, command);
  const message = `${program} takes its provider from its own files, which exec does not change`;
  return KEEP_TO_FILES.includes(program) ? [{ path: "", message, hint: "`loadout provider use` switches it." }] : [];
}

function argumentsOf({ args = [], extension }: Launch, folder: string, program: string): string[] {
  if (extension === undefined) return args;
  const path = join(folder, `${program}-provider.js`);
  writeFileSync(path, extension);
  return [...args, path];
}

/** Some tools take a provider only from arguments, so a shell finds each tool behind a script that adds them. */
function writeShims(host: Host, session: Session, folder: string): void {
  for (const [program, { launch }] of Object.entries(LAUNCHES)) {
    const real = findCommand(host, program);
    if (!real) continue;
    const own = launch(session);
    const settings = Object.entries(own.env ?? {}).map(([name, value]) =>
      value === undefined ? `unset ${name}` : `export ${name}=${shellWord(value)}`,
    );
    const line = [real, ...argumentsOf(own, folder, program)].map(shellWord).join(" ");
    const script = ["#!/bin/sh", ...settings, `exec ${line} "$@"`, ""].join("\n");
    writeFileSync(join(folder, program), script, { mode: OWNER_ONLY.folder });
  }
}

/** An `exec` inside another must not find the outer one's scripts, which name the outer proxy. */
const withoutShims = ({ env }: Host) =>
  env.PATH?.split(delimiter)
    .filter((folder) => !/[\\/]loadout-exec-\w{6}$/.test(folder))
    .join(delimiter);

/** Runs a command on this terminal with its requests going to the session's proxy. Returns its exit code. */
export async function runInSession(outer: Host, proxy: Omit<Session, "env">, words: string[]): Promise<number> {
  const [command = "", ...rest] = words;
  const hasShims = outer.platform !== "win32";
  const host = hasShims ? withVariables(outer, { PATH: withoutShims(outer) }) : outer;
  const session = { ...proxy, env: host.env };
  const program = programOf(host, command);
  const own = launchOf(program)?.launch(session) ?? {};
  const folder = mkdtempSync(join(tmpdir(), "loadout-exec-"));
  try {
    if (hasShims) writeShims(host, session, folder);
    const path = hasShims && host.env.PATH ? { PATH: folder + delimiter + host.env.PATH } : {};
    const values = { ...commonVariables(session), ...own.env };
    const env = { ...withSessionValues(host.env, values, [proxy.token, proxy.origin]), ...path };
    const args = [...argumentsOf(own, folder, program), ...rest];
    const found = findCommand(host, command) ?? command;
    return await runInForeground(found, args, { cwd: host.cwd, env }, (code) => {
      const hint = "Check that it is on PATH, and put -- before it.";
      return new LoadoutError("not-found", `${command} could not be started (${code})`, { hint });
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
