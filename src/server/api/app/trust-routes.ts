import * as v from "valibot";
import { nativeProjectServers } from "../../../cost/bill/project-servers.ts";
import { existingProject, type Narrowing, possibleProject } from "../../../hub/locate.ts";
import { describeUntrusted } from "../../../sync/approval-words.ts";
import { trust, untrustedIn } from "../../../sync/approvals.ts";
import { LoadoutError } from "../../../system/errors.ts";
import { valueHash } from "../../../system/hash.ts";
import type { Host } from "../../../system/host.ts";
import { unique } from "../../../system/values.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { listOf, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";
import { PROBLEMS, texts } from "./shapes.ts";

/** A hub that `--config` names needs no trust. */
function pending(host: Host, { global, config }: Narrowing) {
  const isOut = global === true || config !== undefined || !possibleProject(host);
  const inTools = isOut ? [] : nativeProjectServers(host);
  const untrusted = !isOut && (inTools.length > 0 || existingProject(host)) ? untrustedIn(host, inTools) : undefined;
  const items = untrusted ? describeUntrusted(untrusted) : [];
  return { untrusted, items, review: valueHash(untrusted?.approvals ?? []), warnings: untrusted?.warnings ?? [] };
}

export const TRUST_ROUTES = [
  hubRoute({
    id: "reviewTrust",
    method: "GET",
    path: "/api/trust",
    lane: "read",
    summary: "What the project has that Loadout will not start or use until it is trusted",
    reply: shape({
      items: listOf(shape({ item: text, summary: text, settings: texts, file: text })),
      review: text,
      warnings: problems,
    }),
    handle: ({ host, hubs }) => pending(host, hubs),
  }),
  hubRoute({
    id: "trust",
    method: "POST",
    path: "/api/trust",
    lane: "write",
    summary: "Trust exactly what was reviewed",
    body: v.strictObject({ review: v.pipe(field.text, v.description("As GET /api/trust gave it")) }),
    reply: shape({ trusted: texts, ...PROBLEMS }),
    async handle({ host, hubs, body }) {
      const { untrusted, items, review, warnings } = pending(host, hubs);
      if (review !== body.review)
        throw new LoadoutError("moved", "the project has changed since it was reviewed, so nothing was trusted", {
          hint: "Review it again.",
        });
      const errors = untrusted ? await trust(host, untrusted) : [];
      return { trusted: errors.length > 0 ? [] : unique(items.map(({ item }) => item)), errors, warnings };
    },
  }),
];
