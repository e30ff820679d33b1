import { codeOf, type Survey } from "../../hub/callables/code.ts";
import type { Callable, Version } from "../../hub/callables/types.ts";
import { itemId } from "../../hub/items.ts";
import { splitModel } from "../../hub/model-choice.ts";
import { didYouMean, type KeyPath } from "../../hub/schema.ts";
import { STORE_IT, tokenFields } from "../../hub/tokens.ts";
import { checkArguments } from "../../mcp/check-arguments.ts";
import { callablesOf } from "../../sync/callables.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { asFields, idleKeywords, KEYWORDS } from "../../system/json-schema/keywords.ts";
import { mapValues, valueAt } from "../../system/values.ts";
import { asFinding, type Finding, quote, type Remark } from "./finding.ts";
import { hubLines } from "./lines.ts";
import { ROTATE } from "./text.ts";

type Placed = Omit<Remark, "line"> & { at: KeyPath };

function* checkInput({ input, examples }: Version): Generator<Placed> {
  for (const at of idleKeywords(input, ["input"])) {
    const message = `${quote(at.join("."))} is not valid JSON Schema, so it checks nothing`;
    const key = String(at.at(-1));
    const hint = KEYWORDS.includes(key) ? undefined : didYouMean(key, KEYWORDS, "Fields go under `properties`.");
    yield { severity: hint ? "warning" : "error", rule: "input-schema", at, message, hint };
  }
  const defaults = mapValues(asFields(input.properties), (field) => valueAt(field, ["default"]));
  for (const [index, example] of examples.entries()) {
    const whole: unknown = JSON.parse(JSON.stringify({ ...defaults, ...example }));
    const reason = checkArguments({ name: "", inputSchema: input }, whole);
    const message = `example ${index + 1} does not fit the input schema`;
    if (reason) yield { severity: "error", rule: "input-schema", at: ["examples", index], message, hint: reason };
  }
}

function* checkVersion({ id, roots }: Callable, version: Version): Generator<Placed> {
  const { module, entry, env, model, dependencies } = version;
  if (module !== undefined && !entry) {
    const [message, hint] = [
      `the module ${quote(module)} does not exist`,
      `It is looked for in ${roots.join(", then in ")}.`,
    ];
    yield { severity: "error", rule: "missing-module", at: ["module"], message, hint };
  }
  for (const field of tokenFields({ env })) {
    const message = `${id} has a literal secret token in ${field}`;
    yield { severity: "error", rule: "secret", at: field.split("."), message, hint: `${STORE_IT} ${ROTATE}` };
  }
  const provider = splitModel(model ?? "")?.provider.toLowerCase();
  if (provider && !dependencies.some(({ kind, name }) => kind === "api" && name.toLowerCase() === provider)) {
    const [message, hint] = [`its model's provider is not among its dependencies`, `Add api://${provider} to them.`];
    yield { severity: "warning", rule: "undeclared-provider", at: ["model"], message, hint };
  }
  yield* checkInput(version);
}

/** The declarations of a hub's callable skills, and that their code is there. It runs none of it. */
export function checkCallables(workspace: Workspace, isAsked: (id: string | undefined) => boolean): Finding[] {
  const { skills, broken, errors, warnings } = callablesOf(workspace);
  const owners = new Map([...broken].map(([name, problem]) => [problem, itemId("skill", name)]));
  const linesIn = hubLines(workspace);
  // The hub reports a folder that cannot be read too.
  const isNew = ({ path }: Problem) => !workspace.hub.errors.some((known) => known.path === path);
  const findings = [
    ...errors.filter(isNew).map((one): Finding => ({ ...one, severity: "error", rule: "load", item: owners.get(one) })),
    ...warnings.map(asFinding("warning", "load")),
  ].filter(({ item }) => isAsked(item));
  const survey: Survey = new Map();
  for (const skill of [...skills.values()].filter(({ id }) => isAsked(id))) {
    const { id: item, file: path } = skill;
    const faults: Problem[] = [];
    attempt(faults, path, () => codeOf(skill, survey));
    findings.push(...faults.map(asFinding("error", "load", item)));
    // A canary takes over the stable version's faults with its keys.
    const said = new Set<string>();
    for (const version of skill.versions) {
      for (const { at, ...remark } of checkVersion(skill, version)) {
        const line = path.endsWith(".py") ? undefined : linesIn(path)([...version.at, ...at]);
        if (!said.has(remark.message) && said.add(remark.message)) findings.push({ ...remark, path, line, item });
      }
    }
  }
  return findings;
}
