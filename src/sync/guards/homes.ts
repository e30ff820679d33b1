import { basename, dirname, join, posix } from "node:path";
import { EFFECTS, PERMISSIONS } from "../../hub/permissions.ts";
import { isWhole, parseSlot, type Slot } from "../../system/edit/parts.ts";
import { cached, isFields, sameValue } from "../../system/values.ts";
import { eventAt } from "../../targets/guards/hook-forms.ts";
import { ADAPTER_FILE, CHECKS_FILE, CURSOR, type Guarded } from "../../targets/guards/tools.ts";
import { expand } from "../../targets/places.ts";
import type { Claim } from "../ledger.ts";
import { WIRING } from "../plan/copies.ts";
import type { Workspace } from "../workspace.ts";

/** Cursor reads no hooks from a file without it. */
export const CURSOR_VERSION: Slot = { key: ["version"] };

export const isGuardItem = (item: string) => item === PERMISSIONS || item.startsWith("hook/");

/** Where one tool keeps the guards of one hub, and what the ledger has there. */
export class Home {
  readonly workspace: Workspace;
  readonly tool: Guarded;
  /** The adapter as a command names it. */
  readonly adapter: string;
  readonly #folder: string;
  readonly #known = new Map<string, unknown>();

  constructor(workspace: Workspace, tool: Guarded) {
    const { host, site, catalogue } = workspace;
    this.workspace = workspace;
    this.tool = tool;
    this.#folder = site.root ? join(site.root, tool.folder) : expand(host, catalogue.byId(tool.id), "$ROOT");
    this.adapter = site.root ? posix.join(tool.folder, tool.adapter ?? "", ADAPTER_FILE) : this.beside(ADAPTER_FILE);
  }

  /** For what every hook of a hub would otherwise work out again. */
  once<T>(key: string, work: () => T): T {
    return cached(this.#known, key, work) as T;
  }

  at(path: string): string {
    return this.once(`/${path}`, () => join(this.#folder, path));
  }

  beside(name: string): string {
    return this.at(`${this.tool.adapter ?? "."}/${name}`);
  }

  /** A ledger may come from a cloned project, so a claim on anything but a place for guards is left out. */
  claimsOf(item: string): Claim[] {
    return (this.workspace.ledger.byItem.get(item) ?? []).filter(({ path, slot: id }) => {
      const slot = path.startsWith(this.#folder) ? parseSlot(id) : undefined;
      if (!slot || slot.block !== undefined) return false;
      if (item === WIRING) return this.#isWiring(path, slot);
      return this.isHookPlace(path, slot) || (item === PERMISSIONS && this.#isRulePlace(path, slot));
    });
  }

  isHookPlace(path: string, slot: Slot): boolean {
    const { form, hooks } = this.tool;
    if (form === "file" || form === "plugin")
      return isWhole(slot) && dirname(path) === this.at(hooks) && /^loadout[-.].*\.js(?:on)?$/.test(basename(path));
    const { key, entry } = slot;
    const isEventList = key?.length === 2 && key[0] === "hooks" && eventAt(this.tool, slot) !== undefined;
    return path === this.at(hooks) && isEventList && isFields(entry);
  }

  #isRulePlace(path: string, slot: Slot): boolean {
    const { rules, adapter } = this.tool;
    if (path === this.beside(CHECKS_FILE)) return adapter !== undefined && isWhole(slot);
    if (rules?.path === undefined || path !== this.at(rules.path)) return false;
    if (!path.endsWith(".json")) return isWhole(slot);
    return isFields(slot.entry) && EFFECTS.some((effect) => sameValue(slot.key, ["permissions", effect]));
  }

  #isWiring(path: string, slot: Slot): boolean {
    if (path === this.beside(ADAPTER_FILE)) return this.tool.adapter !== undefined && isWhole(slot);
    return this.tool === CURSOR && path === this.at(CURSOR.hooks) && sameValue(slot, CURSOR_VERSION);
  }
}
