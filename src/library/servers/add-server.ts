import { join } from "node:path";
import { keyedItem } from "../../hub/defined.ts";
import { GATEWAY } from "../../hub/exposure.ts";
import { ENTRY_FILES, FOLDERS, itemId, type Scope } from "../../hub/items.ts";
import { hubsAround, policiesOf } from "../../hub/load-settings.ts";
import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { fieldName, mapStrings } from "../../hub/references.ts";
import { describeServer } from "../../hub/servers.ts";
import { type Policy, serverRefusal } from "../../hub/team/policy.ts";
import { Stash } from "../../sync/adopt/stash.ts";
import { hubWrite } from "../../sync/plan/compare-value.ts";
import { transact } from "../../sync/run/transaction.ts";
import { secretsTask } from "../../sync/stores.ts";
import { plainTask, type Task } from "../../sync/task.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { append, defined, type Fields, sameValue } from "../../system/values.ts";
import { openForNewItem } from "../new/open-hub.ts";
import type { Wish } from "./wishes.ts";

export interface AddedServer {
  item: string;
  name: string;
  scope: Scope;
  path: string;
  /** Its command line or address. */
  runs: string;
  /** The names under which its tokens were stored. */
  secrets: string[];
}

export interface AddServerReport {
  added: AddedServer[];
  errors: Problem[];
  warnings: Problem[];
}

/** What a README writes where the reader's own value goes. */
const PLACEHOLDER =
  /<[A-Za-z][\w .:/-]{1,60}>|(?<![a-z\d])(?:your|insert|replace)[-_ ][\w-]{2,60}|[-_ ]here$|(?<![a-z])x{4,}$|\*{4}|\.\.\.$|\/path\/to\//i;

class Addition {
  readonly tasks: Task[] = [];
  readonly secrets = new Map<string, string>();
  readonly added = new Map<Task, AddedServer>();
  readonly warnings: Problem[] = [];
  readonly workspace: Workspace;
  readonly path: string;
  readonly #stash: Stash;
  readonly #policies: Policy[];

  constructor(workspace: Workspace, policies: Policy[]) {
    this.#policies = policies;
    this.workspace = workspace;
    this.path = join(workspace.site.dir, FOLDERS.mcp, ENTRY_FILES.mcp);
    this.#stash = new Stash(workspace.host);
  }

  /** The entry with a reference in place of each token. One for a placeholder is left for the user to fill. */
  #withoutTokens(
    { name, entry }: Wish,
    secrets: Map<string, string>,
    warn: (message: string, hint: string) => void,
  ): Fields {
    const unset = (secret: string, what: string) => warn(`has ${what}`, `Run \`loadout secret set ${secret}\`.`);
    const asked = mapStrings(entry, (text) =>
      // VS Code asks for these, and no other tool does.
      text.replace(
        /\$\{input:([\w.-]+)\}/g,
        (whole, secret: string) => (unset(secret, `a stored secret in place of ${whole}`), `\${secret:${secret}}`),
      ),
    );
    const hidden = this.#stash.hide(this.workspace.site, name, asked, secrets);
    for (const [secret, value] of secrets) {
      if (!PLACEHOLDER.test(value)) continue;
      secrets.delete(secret);
      unset(secret, `a placeholder for a key, ${PLACEHOLDER.exec(value)![0]}, which was not stored`);
    }
    return mapStrings(hidden, (text, at) => {
      const found = at[0] === "description" ? null : PLACEHOLDER.exec(text);
      if (found)
        warn(`has a placeholder in ${fieldName(at)}: ${found[0]}`, "Put your own value there before you sync.");
      return text;
    });
  }

  add(wish: Wish): void {
    const { workspace, path } = this;
    const { hub, site, catalogue } = workspace;
    const { name, left } = wish;
    const id = itemId("mcp", name);
    if (name === GATEWAY)
      throw new LoadoutError("invalid", `${GATEWAY} is the name of the gateway's entry`, {
        hint: "Choose another name.",
      });
    const warnings: Problem[] = [];
    const warn = (message: string, hint: string) => warnings.push({ path, message: `${id} ${message}`, hint });
    const secrets = new Map<string, string>();
    const { item, isOff } = keyedItem("mcp", path, [name], this.#withoutTokens(wish, secrets, warn), catalogue);
    const refusal = serverRefusal(this.#policies, item);
    if (refusal) throw refusal;
    const twin = hub.items.get(id);
    if (twin?.kind === "mcp" && sameValue([twin.fields, twin.serving], [item.fields, item.serving]))
      return void this.warnings.push({ path: twin.file, message: `${id} is in the hub already, as it is here` });
    if ((twin && !twin.team) || hub.broken.has(id)) {
      const hint = `Give this one another name, or first run \`loadout remove ${shellWord(id)}\`.`;
      throw new LoadoutError("invalid", `${id} is in the hub already, and was left as it is`, {
        path: twin?.file,
        hint,
      });
    }
    if (left.length > 0)
      warn(`is added without ${left.join(", ")}`, "A key that one tool needs goes under `overrides`.");
    const { description, fields, serving } = item;
    const entry = defined({
      ...fields,
      auth: serving?.oauth && "oauth",
      share: serving?.share,
      description: description || undefined,
      enabled: isOff ? false : undefined,
    });
    const writes = [hubWrite(workspace, path, { key: [name] }, entry)];
    const task = plainTask(workspace, id, { path, action: "create", writes });
    this.tasks.push(task);
    this.added.set(task, {
      item: id,
      name,
      scope: site.scope,
      path,
      runs: describeServer(fields),
      secrets: [...secrets.keys()],
    });
    this.#stash.keep(secrets);
    for (const [secret, value] of secrets) this.secrets.set(secret, value);
    append(this.warnings, warnings);
  }
}

/** Adds servers to the project's hub if there is one, else to the user's, which it makes if need be. */
export async function addServers(host: Host, wishes: Wish[], options: Narrowing): Promise<AddServerReport> {
  const site = locateHubs(host, options).at(-1)!;
  const { plan, done, errors } = await transact(host, "mcp add", () => {
    const problems: Problem[] = [];
    const hubs = openForNewItem(host, site, options, problems).map(({ workspace, start }) => {
      const addition = new Addition(workspace, policiesOf([...hubsAround(host, site, options), site]));
      for (const wish of wishes) attempt(problems, addition.path, () => addition.add(wish));
      if (addition.tasks.length > 0) addition.tasks.unshift(...secretsTask(workspace, addition.secrets), ...start());
      return addition;
    });
    return { hubs, problems };
  });
  return {
    added: plan.hubs.flatMap(({ added }) => done.flatMap((task) => added.get(task) ?? [])),
    errors: [...plan.problems, ...errors],
    warnings: plan.hubs.flatMap(({ warnings }) => warnings),
  };
}
