import { basename, dirname } from "node:path";
import { type Defined, type Item, slug } from "../../hub/items.ts";
import { isBroken } from "../../hub/load.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { SKILL_FILE } from "../../hub/skills.ts";
import { under } from "../../system/paths.ts";
import { freeName } from "../../system/text.ts";
import { shellLauncher } from "../launcher.ts";
import type { Request } from "../plan/layout.ts";
import type { Plan } from "../plan/settle.ts";
import type { Workspace } from "../workspace.ts";
import { filterOf } from "./delivered.ts";
import { finderWords } from "./finder.ts";
import type { ServerRequest } from "./gateway.ts";
import { FINDER, FINDER_ID, generatedSkill, isGeneratedSkill } from "./generated.ts";
import { listingFor } from "./listing.ts";
import { serverSkillWords, skillNameFor } from "./server-skill.ts";

/** A real skill or command keeps its name. The generated one keeps the name that it has, as long as that is free. */
function nameFor(workspace: Workspace, id: string, wish: string, taken: Set<string>): string {
  const { hub, ledger, places, disk } = workspace;
  const isOthers = (folder: string) => {
    const claims = ledger.at(under(folder, SKILL_FILE), "-");
    if (claims.length > 0) return claims.some(({ item }) => item !== id);
    return disk.has(under(folder, SKILL_FILE)) && !isGeneratedSkill(workspace, folder);
  };
  const isTaken = (name: string) =>
    taken.has(name) ||
    (isBroken(hub, `skill/${name}`) && !hub.broken.has("skill")) ||
    places.some(({ shape, path }) => shape === "folders" && isOthers(under(path, name)));
  const current = (ledger.byItem.get(id) ?? []).flatMap(({ path }) =>
    basename(path) === SKILL_FILE ? basename(dirname(path)) : [],
  );
  const kept = current.filter((name) => name === wish || new RegExp(`^${wish}-mcp(?:-\\d+)?$`).test(name));
  const name = [...kept, wish].find((one) => !isTaken(one)) ?? freeName(`${wish}-mcp`, isTaken);
  taken.add(name);
  return name;
}

/** Makes the skills of one hub that stand for a server, or for the skills that are found by search. */
export class SkillMaker {
  readonly #plan: Plan;
  #taken: Set<string> | undefined;

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  #name(id: string, wish: string): string {
    const { workspace } = this.#plan;
    const isListed = ({ kind }: Item) => kind === "skill" || kind === "command";
    this.#taken ??= new Set([...workspace.hub.items.values()].filter(isListed).map(({ name }) => slug(name)));
    return nameFor(workspace, id, wish, this.#taken);
  }

  get #launcher(): string {
    return shellLauncher(this.#plan.workspace.host, this.#plan.workspace.site);
  }

  /** `denied` are the server's tools that permissions.yaml denies. */
  forServer({ item, wanted }: ServerRequest, denied: string[]): Request {
    const { id, file, name, description }: Defined = item;
    const filters = [filterOf(this.#plan.workspace, item), { deny: denied }];
    const words = serverSkillWords(
      { name, description, filters },
      listingFor(this.#plan, item, "its skill only says how to list them"),
      this.#launcher,
    );
    return { item: generatedSkill(id, file, { ...words, name: this.#name(id, skillNameFor(name)) }), wanted };
  }

  finder(skills: Request[]): Request {
    const { targets, workspace } = this.#plan;
    // Where the two had one name, a tool would show only the user's topics or only the project's.
    const name = this.#name(FINDER_ID, workspace.site.root ? "loadout-project-skills" : FINDER);
    const words = finderWords(
      skills.map(({ item }) => item),
      this.#launcher,
      name,
    );
    const wanted = targets.all.filter((tool) => skills.some((skill) => skill.wanted.includes(tool)));
    return { item: generatedSkill(FINDER_ID, settingsPath(workspace.site), words), wanted };
  }
}
