import { PROMPT } from "../../hub/items.ts";
import { type ItemFilter, type Listed, passes } from "../../hub/listing.ts";
import type { Site } from "../../hub/locate.ts";
import type { Problem } from "../../system/errors.ts";
import { Catalogue } from "./catalogue.ts";

/** Prompts as `list` shows them. They reach no tool. */
export function listPrompts(sites: Site[], filter: ItemFilter): { items: Listed[]; errors: Problem[] } {
  if ((filter.kind ?? PROMPT) !== PROMPT) return { items: [], errors: [] };
  const { entries, errors } = new Catalogue(sites);
  const items = entries
    .filter(({ broken }) => !broken)
    .map(({ name, site, file, declaration }): Listed => {
      const { description = "", tags = [] } = declaration ?? {};
      return {
        kind: PROMPT,
        name,
        scope: site.scope,
        description,
        tags,
        enabled: true,
        team: site.team?.name,
        path: file,
      };
    });
  return {
    items: items.filter((listed) => passes({ listed }, {}, filter)),
    errors: [...errors, ...entries.flatMap(({ broken }) => broken ?? [])],
  };
}
