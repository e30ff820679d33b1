import { dirname, join } from "node:path";
import { nameKey } from "../../hub/callables/types.ts";
import { keyedItem } from "../../hub/defined.ts";
import {
  type AnyKind,
  API,
  apiId,
  FOLDERS,
  isKeyedKind,
  isSafeName,
  NOUNS,
  PROMPT,
  promptId,
  type Scope,
} from "../../hub/items.ts";
import { providerNames } from "../../hub/load-providers.ts";
import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { loadDeclarations } from "../../hub/prompts.ts";
import { readProvider } from "../../hub/providers.ts";
import { LONGEST_DESCRIPTION, SKILL_FILE } from "../../hub/skills.ts";
import { holdsToken, literalTokens } from "../../hub/tokens.ts";
import { refuseLoop } from "../../models/loop.ts";
import { callablesOf } from "../../sync/callables.ts";
import { writeOf } from "../../sync/plan/compare-value.ts";
import { transact } from "../../sync/run/transaction.ts";
import { plainTask } from "../../sync/task.ts";
import { overrideHint } from "../../sync/team-items.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { LoadoutError, type Problem, usageError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isSameWord } from "../../system/text.ts";
import { valueAt } from "../../system/values.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import { isSpecName, NAME_RULE, specName } from "../lint/spec.ts";
import { callableFiles } from "./callable.ts";
import { openForNewItem } from "./open-hub.ts";
import { type Details, DETAILS, PROMPT_TASK, TEMPLATES } from "./templates.ts";

export interface NewReport {
  item: string;
  scope: Scope;
  path: string;
  enabled: boolean;
  errors: Problem[];
}

const isYaml = (kind: AnyKind) => kind === API || kind === PROMPT || isKeyedKind(kind);

/** Stricter than the hub, so that every tool takes the name as it is. */
function checkNewName(kind: AnyKind, name: string): void {
  if (kind === "skill" && !isSpecName(name))
    throw usageError(`a skill's name is ${NAME_RULE}`, `Try \`loadout new skill ${specName(name)}\`.`);
  const parts = isYaml(kind) ? [name] : name.split("/");
  if (
    (kind === API || kind === PROMPT || isSafeName(kind, name)) &&
    parts.every((part) => /^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u.test(part)) &&
    !/\.(?:md|ya?ml|j2)$/i.test(name)
  )
    return;
  throw usageError(
    `${JSON.stringify(name)} cannot be used as a name`,
    "Use letters, digits, - and _, with no file ending.",
  );
}

function checkDetails(kind: AnyKind, details: Details): void {
  const keys = Object.values(DETAILS).flat();
  const stray = keys.find((key) => details[key] !== undefined && !DETAILS[kind].includes(key));
  if (stray) throw usageError(`--${stray} does not go with a new ${NOUNS[kind]}`);
  const blank = ["description" as const, ...keys].find((key) => details[key]?.trim() === "");
  if (blank) throw usageError(`--${blank} is empty`);
  if (kind === "skill" && (details.description ?? "").length > LONGEST_DESCRIPTION)
    throw usageError(`a skill's description has at most ${LONGEST_DESCRIPTION} characters`);
}

/** Refuses what the hub would not load, and any secret, before anything is written. */
function checkText(kind: AnyKind, name: string, text: string): void {
  let fields: unknown;
  try {
    const entry = () => valueAt(readYaml(text).value, [name]);
    if (isKeyedKind(kind)) fields = keyedItem(kind, "", [name], entry(), BUILT_IN).item.fields;
    if (kind === API) fields = readProvider(name, entry()).connection;
  } catch (error) {
    throw error instanceof LoadoutError ? usageError(error.message, error.details.hint) : error;
  }
  if (!holdsToken(text) && literalTokens(fields).every((token) => kind === "hook" && /[$`]/.test(token))) return;
  const hint =
    "Write ${VARIABLE} in its place, in single quotes; for a server, ${secret:NAME} after `loadout secret set NAME`.";
  throw usageError("that holds a literal token, which does not belong in the hub", hint);
}

function pathIn(hubDir: string, kind: AnyKind, name: string): string {
  const ending = kind === "skill" ? `/${SKILL_FILE}` : isYaml(kind) ? ".yaml" : ".md";
  return join(hubDir, FOLDERS[kind], name + ending);
}

function filesOf(hubDir: string, kind: AnyKind, name: string, details: Details): [path: string, text: string][] {
  const path = pathIn(hubDir, kind, name);
  if (!details.callable) return [[path, TEMPLATES[kind](name, details)]];
  const files = callableFiles(name, details.callable, details.description);
  return files.map(([file, text]) => [join(dirname(path), file), text]);
}

function refuseTaken(workspace: Workspace, kind: AnyKind, id: string, path: string): void {
  const { hub, disk, site } = workspace;
  const { skills, broken } = callablesOf(workspace);
  const callable = [...skills.keys(), ...broken.keys()]
    .map((name) => `skill/${name}`)
    .find((other) => nameKey(other) === id);
  // Names that differ only in letter case are one file on macOS and Windows.
  const providers = providerNames(hub.api).map(apiId);
  const prompts = kind === PROMPT ? [...loadDeclarations(site, disk).entries.keys()].map(promptId) : [];
  const twin =
    callable ?? [...hub.items.keys(), ...hub.broken, ...providers, ...prompts].find((other) => isSameWord(other, id));
  const spot = kind === "skill" ? dirname(path) : path;
  if (twin === undefined && !disk.has(spot)) return;
  const message = `${twin ?? "something of that name"} is already there, and was left as it is`;
  const item = hub.items.get(twin ?? id);
  const hint = item?.team ? overrideHint(item.id) : "Choose another name.";
  throw new LoadoutError("invalid", message, { path: item?.file ?? spot, hint });
}

/** Writes a starting point into the project's hub if there is one, else into the user's, which it makes if need be. */
export async function newItem(
  host: Host,
  kind: AnyKind,
  name: string,
  options: Narrowing & Details,
): Promise<NewReport> {
  checkNewName(kind, name);
  checkDetails(kind, options);
  const site = locateHubs(host, options).at(-1)!;
  const files = filesOf(site.dir, kind, name, options);
  for (const [, text] of files) checkText(kind, name, text);
  if (kind === API && options.url) refuseLoop(host, options.url);
  const id = `${kind}/${name}`;
  const [path] = files[0]!;
  // With nothing real to run yet, it would fail in every tool.
  const enabled = !isKeyedKind(kind) || (options.command ?? options.url) !== undefined;

  const { plan, errors } = await transact(host, "new", () => {
    const problems: Problem[] = [];
    const hubs = openForNewItem(host, site, options, problems).map(({ workspace, start }) => {
      refuseTaken(workspace, kind, id, path);
      const switches = new Map(enabled ? [] : [[id, { enabled }]]);
      const writes = files.map(([file, text]) => writeOf(workspace, file, WHOLE, text));
      if (kind === PROMPT) {
        const template = path.replace(/yaml$/, "j2");
        refuseTaken(workspace, kind, id, template);
        writes.push(writeOf(workspace, template, WHOLE, PROMPT_TASK));
      }
      const task = plainTask(workspace, id, { path, action: "create", writes });
      return { workspace, tasks: [...start(switches), task] };
    });
    return { hubs, problems };
  });
  return { item: id, scope: site.scope, path, enabled, errors: [...plan.problems, ...errors] };
}
