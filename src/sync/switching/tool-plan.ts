import { dirname, join } from "node:path";
import { MODEL } from "../../hub/model-choice.ts";
import type { Slot } from "../../system/edit/parts.ts";
import { blaming } from "../../system/errors.ts";
import { isWithin } from "../../system/paths.ts";
import { append, unique } from "../../system/values.ts";
import { expand } from "../../targets/places.ts";
import { claudeCode } from "../../targets/switching/claude-code.ts";
import type { Route, Switchable } from "../../targets/switching/switchable.ts";
import { IGNORES_LOOSE_JSON, isStrictJson } from "../guards/caveats.ts";
import { previews } from "../plan/preview.ts";
import type { Plan } from "../plan/settle.ts";
import { writesId } from "../shown.ts";
import type { Workspace } from "../workspace.ts";
import type { Original } from "./originals.ts";
import { blankRoute } from "./route.ts";
import { SwitchedFile, type Wish } from "./switched-file.ts";

export function folderOf({ host, catalogue }: Workspace, { id, folder }: Switchable): string {
  const row = catalogue.byId(id);
  const isElsewhere = folder?.platforms?.includes(host.platform) && !host.env[row.rootEnv ?? ""];
  return expand(host, row, isElsewhere ? folder!.path : "$ROOT");
}

type Outcome = "settled" | "picked" | "conflict";

const CHANGED = "changed since Loadout switched this tool";

const namesOf = (parts: { slot: Slot }[]) => parts.map(({ slot }) => slot.key?.join(".") ?? "the file").join(", ");
const editedIn = ({ steps }: SwitchedFile) => steps.filter((step) => step.isEdited && !step.isPickable);

/** One tool's share of a switch. Its files change together or not at all, so that no key meets another's address. */
export class ToolPlan {
  /** The files that this hub has switched. */
  readonly claimed: string[];
  readonly #plan: Plan;
  readonly #tool: Switchable;
  readonly #folder: string;
  readonly #originals: Original[];

  constructor(plan: Plan, tool: Switchable, originals: Original[]) {
    this.#plan = plan;
    this.#tool = tool;
    this.#folder = folderOf(plan.workspace, tool);
    this.#originals = originals.filter((original) => original.tool === tool.id);
    this.claimed = unique(plan.workspace.ledger.byItem.get(MODEL)?.map(({ path }) => path) ?? []).filter(
      (path) => this.#isHere(path) || this.#originals.some((original) => original.path === path),
    );
  }

  /** A tool without a folder of its own has its files right in the home folder, which holds all the others' too. */
  #isHere(path: string): boolean {
    const { root } = this.#plan.workspace.catalogue.byId(this.#tool.id);
    return root ? isWithin(this.#folder, path) : dirname(path) === this.#folder;
  }

  /** A variable can move a tool's folder, and may be set in one shell and not in another. */
  get isSwitchedHere(): boolean {
    return this.claimed.some((path) => this.#isHere(path));
  }

  get isRemembered(): boolean {
    return this.#originals.length > 0;
  }

  #files(route: Route | undefined, keeps: Wish["keeps"]): SwitchedFile[] {
    const { workspace } = this.#plan;
    const pathOf = ({ file }: { file: string }) => join(this.#folder, file);
    const settingsFor = (one: Route) => this.#tool.settings(one, (file) => workspace.disk.has(pathOf({ file })));
    const [wanted, known] = [route ? settingsFor(route) : [], settingsFor(blankRoute(this.#tool))];
    const earlier = [...this.claimed, ...this.#originals.map(({ path }) => path)];
    const paths = unique([...known.map(pathOf), ...earlier.filter((path) => !route || this.#isHere(path))]);
    return paths.map((path) =>
      blaming(
        path,
        () =>
          new SwitchedFile(workspace, path, {
            tool: this.#tool.id,
            wanted: wanted.filter((setting) => pathOf(setting) === path),
            known: known.filter((setting) => pathOf(setting) === path),
            remembered: this.#originals.find((original) => original.path === path),
            keeps,
          }),
      ),
    );
  }

  #conflict(file: SwitchedFile, reason: string, hint: string): void {
    const compare = () => previews(file.writes());
    const stamp = () => writesId(file.writes());
    const targets = [this.#tool.id];
    this.#plan.conflicts.push({ path: file.path, item: MODEL, targets, reason, hint, compare, stamp });
  }

  /** A tool's address and key go together, so one file that is forced stands for all of its files. */
  #isForced(files: SwitchedFile[]): boolean {
    return Boolean(this.#plan.options.force) || files.some(({ path }) => this.#plan.forces(MODEL, path));
  }

  /** Points the tool along a route. `picked` means that the user chose another model in the tool, which stays. */
  point(route: Route, isFollowing = false): Outcome {
    const files = this.#files(route, isFollowing ? "picks" : undefined);
    const force = this.#isForced(files);
    const steps = files.flatMap((file) => file.steps);
    if (!force && steps.length > 0 && steps.every((step) => step.isPickable && step.isUnchangedInHub)) return "picked";
    const edited = force ? [] : files.filter((file) => editedIn(file).length > 0);
    const hint = `\`loadout sync --force ${MODEL}\` replaces it; \`loadout provider reset --targets ${this.#tool.id}\` ends the switch.`;
    for (const file of edited) this.#conflict(file, `${namesOf(editedIn(file))} ${CHANGED}`, hint);
    return edited.length > 0 ? "conflict" : this.#carryOut(files, route);
  }

  /** Takes the switch back. An edited address or key needs a decision, as it would meet the other half from before. */
  release(keepsAll = false): Outcome {
    const keeping = this.#files(undefined, "edits");
    const files = this.#isForced(keeping) ? this.#files(undefined, undefined) : keeping;
    const halves = ({ kept }: SwitchedFile) => (keepsAll ? [] : kept.filter(({ isPaired }) => isPaired));
    const unclear = files.filter((file) => halves(file).length > 0);
    const command = `loadout provider reset --targets ${this.#tool.id}`;
    const hint = `\`${command} --keep\` keeps that and puts back the rest; with --force it puts back all.`;
    for (const file of unclear)
      this.#conflict(file, `${namesOf(halves(file))} ${CHANGED}, so a key could go to another's address`, hint);
    if (unclear.length > 0) return "conflict";
    for (const { path, kept } of files.filter((file) => file.kept.length > 0))
      this.#plan.warnings.push({ path, message: `${namesOf(kept)} ${CHANGED}, and stays as it is` });
    return this.#carryOut(files);
  }

  #noteIgnored(): void {
    const { workspace, losses } = this.#plan;
    if (this.#tool !== claudeCode || isStrictJson(workspace.file(join(this.#folder, "settings.json")).text ?? ""))
      return;
    losses.push({ item: MODEL, target: claudeCode.id, field: "settings", reason: IGNORES_LOOSE_JSON });
  }

  #carryOut(files: SwitchedFile[], route?: Route): Outcome {
    const { warnings, tasks, guard } = this.#plan;
    const command = (route?.keyCommand ?? route?.wake)?.line;
    const planned = files.flatMap((file) => blaming(file.path, () => file.tasks(command)));
    for (const { path, writes } of planned) for (const { target } of writes) guard.checkWrite(target, path);
    append(tasks, planned);
    if (route) this.#noteIgnored();
    for (const file of files.filter((one) => editedIn(one).length > 0)) {
      const message = `${namesOf(editedIn(file))} ${CHANGED}, and is replaced`;
      warnings.push({ path: file.path, message, hint: "`loadout undo` brings it back." });
    }
    for (const { path } of files.filter(({ isOrphan }) => isOrphan)) {
      const message = "this already points at Loadout, and what it held before is not on record";
      warnings.push({ path, message, hint: "`loadout provider reset` can only take Loadout's keys out of it." });
    }
    return "settled";
  }
}
