import { basename, extname, join } from "node:path";
import { FOLDERS, PROMPT } from "../../hub/items.ts";
import type { Site } from "../../hub/locate.ts";
import { type Declarations, loadDeclarations } from "../../hub/prompts.ts";
import { settingsPaths } from "../../hub/settings-file.ts";
import { teamPaths } from "../../hub/team/pins.ts";
import { filesIn } from "../../hub/walk.ts";
import { Disk } from "../../system/disk.ts";
import { blaming } from "../../system/errors.ts";
import { RunError } from "../../system/run-errors.ts";
import { cached, groupBy, unique } from "../../system/values.ts";
import { translate, type Translation } from "./jinja/translate.ts";

const ENDING = /\.(?:j2|jinja2?)$/i;
const FOLDER = FOLDERS[PROMPT];

/** Notes each path that it looks at, so that a change to any can be seen. */
class NotingDisk extends Disk {
  readonly seen = new Set<string>();

  override real(path: string): string {
    this.seen.add(path);
    return super.real(path);
  }
}

export const stemOf = (name: string) => name.replace(ENDING, "");

/** The ways to name a file of prompts/ by its path. */
export const namesOf = (name: string) => unique([name, stemOf(name)]).flatMap((one) => [one, `${FOLDER}/${one}`]);

/** One hub's templates and declarations. A template is read when it is first asked for. */
export class Shelf {
  readonly site: Site;
  readonly declarations: Declarations;
  /** The files that end as templates do, by their paths from prompts/. */
  readonly templates: Map<string, string>;
  readonly #disk: NotingDisk;
  readonly #byName: Map<string, { name: string; path: string }[]>;
  readonly #byStem: Map<string, string[]>;
  readonly #read = new Map<string, Translation>();

  constructor(site: Site) {
    this.site = site;
    this.#disk = new NotingDisk(site.root);
    this.declarations = loadDeclarations(site, this.#disk);
    const files = filesIn(this.#disk, join(site.dir, FOLDER), "", true, []).map(({ path }) => ({
      path,
      name: path.slice(join(site.dir, FOLDER).length + 1).replaceAll("\\", "/"),
    }));
    const usable = files.filter(({ name }) => name.includes(".") && !/\.ya?ml$/i.test(name));
    this.templates = new Map(usable.filter(({ name }) => ENDING.test(name)).map(({ name, path }) => [name, path]));
    const named = usable.flatMap(({ name, path }) => namesOf(name).map((one) => ({ name: one, path })));
    this.#byName = groupBy(named, ({ name }) => name);
    this.#byStem = groupBy(this.templates.values(), (path) => stemOf(basename(path)));
  }

  /** What may change the prompts here. The folders above the hub change for other reasons. */
  get watched(): string[] {
    const seen = [...this.#disk.seen].filter((path) => path.length > this.site.dir.length);
    return [...seen, ...settingsPaths(this.site), ...teamPaths(this.site)];
  }

  /** No name leads out of the hub, and outside prompts/ only a file that ends as a template does can be named. */
  find(typed: string): string | undefined {
    const name = typed.replaceAll("\\", "/").replace(/^(?:\.\/)+/, "");
    const [first, second] = this.#byName.get(name)?.map(({ path }) => path) ?? this.#byStem.get(stemOf(name)) ?? [];
    if (second) {
      const hint = "Name it by its path from prompts/, with its ending.";
      throw new RunError("TemplateError", `"${typed}" could be ${first} or ${second}`, { hint });
    }
    if (first || !ENDING.test(name) || !name.split("/").every((part) => /^[^.\0:][^\0:]*$/.test(part))) return first;
    const path = join(this.site.dir, name);
    this.#disk.seen.add(path);
    return this.#disk.has(path) ? path : undefined;
  }

  read(path: string): Translation {
    return cached(this.#read, path, () =>
      blaming(path, () => {
        const real = this.#disk.real(path);
        if (extname(real) !== extname(path) && !ENDING.test(real))
          throw new RunError("TemplateError", "this link leads to a file that is no template");
        return translate(this.#disk.text(path) ?? "");
      }),
    );
  }
}
