import { join, resolve } from "node:path";
import type { InferOutput } from "valibot";
import { itemId } from "../../hub/items.ts";
import type { Origin } from "../../hub/origin.ts";
import { anyMap, check, text, theirs } from "../../hub/schema.ts";
import { folderFromEnv, shortenHome } from "../../system/host.ts";
import { below, isWithin } from "../../system/paths.ts";
import { refuseNewer } from "../../system/stored.ts";
import { unique } from "../../system/values.ts";
import { withoutCredentials } from "../sources/address.ts";
import type { Haul, Peer } from "./haul.ts";
import { gitOrigin } from "./origins.ts";
import { isAsInstalled } from "./skills-hashes.ts";

const NEWEST = { user: 3, project: 1 };

const entrySchema = theirs({
  source: text,
  sourceType: text,
  sourceUrl: text,
  sourceBaseUrl: text,
  ref: text,
  skillPath: text,
  computedHash: text,
  skillFolderHash: text,
});

/** The lock has the name from the skill's frontmatter, and the folder a cleaned-up form of it. */
const folderFor = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9._]+/g, "-")
    .replace(/^[.-]+|[.-]+$/g, "") || "unnamed-skill";

function originOf({ workspace: { host, site } }: Haul, entry: InferOutput<typeof entrySchema>): Origin | undefined {
  const { source, sourceType = "", sourceUrl, sourceBaseUrl, ref, skillPath } = entry;
  const address = sourceUrl || source;
  if (!address) return undefined;
  if (["github", "gitlab", "git"].includes(sourceType)) return gitOrigin(address, ref, skillPath);
  if (sourceType === "well-known")
    return { type: "site", source: withoutCredentials(sourceBaseUrl || address).replace(/\/\.well-known\/.*/, "") };
  if (sourceType !== "local") return undefined;
  const folder = resolve(site.root ?? host.home, address);
  const isInProject = site.root !== undefined && isWithin(site.root, folder);
  return { type: "folder", source: isInProject ? `./${below(site.root!, folder)}` : shortenHome(host, folder) };
}

function read(haul: Haul): void {
  const { host, site, disk, everyPlace } = haul.workspace;
  // With `--copy`, or for one tool alone, it makes no shared copy.
  const homes = unique([
    join(site.root ?? host.home, ".agents", "skills"),
    ...everyPlace.flatMap(({ shape, path }) => (shape === "folders" && disk.has(path) ? path : [])),
  ]);
  haul.config([haul.store], ({ version, skills }, lock) => {
    refuseNewer(Number(version) || 0, NEWEST[site.scope], lock);
    for (const [key, raw] of Object.entries(check(anyMap, skills ?? {}, ["skills"]))) {
      const name = folderFor(key);
      const path = homes.map((home) => join(home, name)).find((folder) => disk.has(folder));
      haul.try(path ?? lock, () => {
        const entry = check(entrySchema, raw, ["skills", key]);
        const origin = originOf(haul, entry);
        const offer = path === undefined ? undefined : haul.skillAt(path, name);
        const remedy = origin ? `; \`loadout add ${origin.source}\` fetches it` : "";
        if (!offer) return haul.skip(itemId("skill", name), lock, `it is in the lock, but not installed${remedy}`);
        if (!origin)
          haul.warnings.push({
            path: lock,
            message: `\`loadout update\` cannot follow the source of ${offer.skill.id}`,
          });
        const { computedHash, skillFolderHash } = entry;
        haul.offer({ ...offer, origin, isUnedited: isAsInstalled(offer.skill, computedHash ?? skillFolderHash) });
      });
    }
  });
}

export const skillsCli: Peer = {
  name: "skills",
  stores({ host, site }) {
    if (site.root) return [join(site.root, "skills-lock.json")];
    const state = folderFromEnv(host, "XDG_STATE_HOME");
    const folders = [...(state ? [join(state, "skills")] : []), join(host.home, ".agents")];
    return folders.map((folder) => join(folder, ".skill-lock.json"));
  },
  read,
};
