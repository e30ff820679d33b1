import { join } from "node:path";
import { FOLDERS } from "../../hub/items.ts";
import { SETTINGS_FILES } from "../../hub/settings-file.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { ancestors, isWithin } from "../../system/paths.ts";
import { cached } from "../../system/values.ts";
import type { Place } from "../../targets/places.ts";
import type { Workspace } from "../workspace.ts";

/** Keeps sync from writing over its own source, where the hub and a tool's folder are the same or linked. */
export class OverlapGuard {
  readonly #workspace: Workspace;
  readonly #roots: string[];
  readonly #places = new Map<Place, boolean>();
  #linked: Set<string> | undefined;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    const paths = [...Object.values(FOLDERS), ...SETTINGS_FILES].map((name) => join(workspace.site.dir, name));
    this.#roots = [...paths, workspace.ledger.file].flatMap(
      (path) => attempt([], path, () => workspace.disk.real(path)) ?? [],
    );
  }

  checkPlace(place: Place): void {
    const overlaps = cached(this.#places, place, () => {
      const real = this.#workspace.disk.real(place.path);
      return this.#roots.some((root) => isWithin(root, real) || isWithin(real, root));
    });
    if (overlaps) throw this.#refusal(place.path);
  }

  /** `target` is a real path. */
  isSource(target: string): boolean {
    const { hub, disk } = this.#workspace;
    const isUnderRoot = (path: string) => this.#roots.some((root) => isWithin(root, path));
    this.#linked ??= new Set(
      [...hub.items.values()]
        .map((item) => (item.kind === "skill" ? item.folder : disk.real(item.file)))
        .filter((path) => !isUnderRoot(path)),
    );
    return isUnderRoot(target) || (this.#linked.size > 0 && ancestors(target).some((path) => this.#linked?.has(path)));
  }

  checkWrite(target: string, path: string): void {
    if (this.isSource(target)) throw this.#refusal(path);
  }

  #refusal(path: string): LoadoutError {
    return new LoadoutError("invalid", "this is the hub's own folder or file, directly or through a link; left alone", {
      path,
      hint: "Keep the hub apart from the tools' folders.",
    });
  }
}
