import { join, parse } from "node:path";
import type { Disk } from "../system/disk.ts";
import { yamlLineFinder } from "../system/edit/config.ts";
import { readYaml } from "../system/edit/yaml.ts";
import { attempt, LoadoutError, type Problem, toProblem } from "../system/errors.ts";
import { append } from "../system/values.ts";
import { API, apiId } from "./items.ts";
import type { Site } from "./locate.ts";
import { type Connection, readProvider } from "./providers.ts";
import { withLine } from "./schema.ts";
import { strayFiles } from "./strays.ts";
import { layersOf } from "./team/layers.ts";
import { STORE_IT, tokenFields } from "./tokens.ts";
import { yamlFilesIn } from "./walk.ts";

export interface Provider {
  name: string;
  connection: Connection;
  description: string;
  tags: string[];
  /** The hub file that defines it. */
  file: string;
  site: Site;
  /** The team hub that it comes from. */
  team?: string;
}

export interface Providers {
  providers: Map<string, Provider>;
  /** Those that cannot be read, with why. */
  broken: Map<string, Problem>;
  errors: Problem[];
  warnings: Problem[];
}

export const noProviders = (): Providers => ({ providers: new Map(), broken: new Map(), errors: [], warnings: [] });

/** With those that cannot be read. */
export const providerNames = ({ providers, broken }: Pick<Providers, "providers" | "broken">) => [
  ...providers.keys(),
  ...broken.keys(),
];

export function loadProviders(site: Site, disk: Disk): Providers {
  const all = noProviders();
  for (const layer of layersOf(site, disk)) {
    const own = providersIn(layer, disk);
    for (const name of providerNames(own)) for (const map of [all.providers, all.broken]) map.delete(name);
    for (const [name, provider] of own.providers)
      all.providers.set(name, { ...provider, site, team: layer.team?.name });
    for (const [name, problem] of own.broken) all.broken.set(name, problem);
    append(all.errors, own.errors);
    append(all.warnings, own.warnings);
  }
  return all;
}

function providersIn(site: Site, disk: Disk): Providers {
  const found = noProviders();
  const { providers, broken, errors, warnings } = found;
  const folder = join(site.dir, API);
  warnings.push(...strayFiles(disk, site.dir, API));
  for (const { path: file } of yamlFilesIn(disk, folder, false, errors)) {
    attempt(errors, file, () => {
      const source = disk.text(file) ?? "";
      const lineOf = yamlLineFinder(source);
      const entries = readYaml(source).value;
      if (typeof entries.base_url === "string") {
        const hint = `Put its keys, indented, below a line such as \`${parse(file).name}:\`.`;
        throw new LoadoutError("invalid", "this provider has no name", { hint, line: lineOf(["base_url"]) });
      }
      for (const [name, raw] of Object.entries(entries)) {
        try {
          const twin = providers.get(name)?.file ?? broken.get(name)?.path;
          if (twin)
            throw new LoadoutError("invalid", `api/${name} is also defined in ${twin}`, { hint: "Keep one of them." });
          withLine(lineOf, () => {
            const provider = { name, file, site, ...readProvider(name, raw) };
            providers.set(name, provider);
            for (const field of tokenFields(provider.connection)) {
              const message = `${apiId(name)} has a literal token in ${field}`;
              warnings.push({ path: file, line: lineOf([name, ...field.split(".")]), message, hint: STORE_IT });
            }
          });
        } catch (error) {
          const problem = toProblem(error, file);
          providers.delete(name);
          broken.set(name, problem);
          errors.push(problem);
        }
      }
    });
  }
  return found;
}
