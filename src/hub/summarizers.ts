import { Disk } from "../system/disk.ts";
import { attempt } from "../system/errors.ts";
import { valueHash } from "../system/hash.ts";
import type { Host } from "../system/host.ts";
import { unique } from "../system/values.ts";
import { promptId } from "./items.ts";
import type { Site } from "./locate.ts";
import { isDeclaration, loadDeclarations } from "./prompts.ts";
import { readPolicy } from "./runtime-policy.ts";
import { layersOf } from "./team/layers.ts";
import { type Approval, isApproved } from "./trust.ts";

/** A model or a server that a project would have summarize, with the user's key. */
export interface NamedSummarizer {
  item: string;
  name: string;
  file: string;
  approval: Approval;
}

export function untrustedSummarizers(host: Host, site: Site): NamedSummarizer[] {
  const { root } = site;
  if (root === undefined) return [];
  const stated = attempt([], site.dir, () => readPolicy(site));
  const disk = new Disk(root);
  const prompts = layersOf(site, disk).flatMap((layer) =>
    [...loadDeclarations(layer, disk).entries.values()].filter(isDeclaration),
  );
  const named = [
    { item: "runtime.summarizer", name: stated?.policy.summarizer, file: stated?.path ?? site.dir },
    ...prompts.flatMap(({ name, file, stable, canary }) =>
      unique([stable.model, canary?.model]).map((model) => ({ item: promptId(name), name: model, file })),
    ),
  ];
  return named.flatMap(({ item, name, file }) => {
    if (name === undefined) return [];
    const approval: Approval = [["summarizers", root, name], valueHash(name)];
    return isApproved(host, approval) ? [] : { item, name, file, approval };
  });
}
