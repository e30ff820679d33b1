import * as v from "valibot";
import { EXPOSURES } from "../../../hub/exposure.ts";
import { HubFile, saveHubFile, siteToEdit } from "../../../library/editing/hub-file.ts";
import { tryDraft } from "../../../library/editing/try-draft.ts";
import { SEVERITIES } from "../../../library/lint/finding.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { count, flag, listOf, oneOf, shape, text } from "../schema.ts";
import { losses } from "./shapes.ts";

const file = shape({ text, hash: text, exists: flag, hidden: count });

export const FILE_ROUTES = [
  hubRoute({
    id: "readFile",
    method: "GET",
    path: "/api/files/{name}",
    lane: "quick",
    summary: "A text file by its path from the hub's root, with plain line ends and a mark for each literal token",
    reply: file,
    handle: ({ host, hubs, name }) => new HubFile(host, siteToEdit(host, hubs), name).forEditor(),
  }),
  hubRoute({
    id: "saveFile",
    method: "PUT",
    path: "/api/files/{name}",
    lane: "write",
    summary: "Save it, with its BOM, line ends and tokens put back. 409 if it has changed since it was read",
    body: v.strictObject({
      text: field.text,
      base: v.pipe(field.text, v.description("The hash that reading it gave")),
    }),
    reply: file,
    handle: ({ host, hubs, name, body }) => saveHubFile(host, siteToEdit(host, hubs), name, body.text, body.base),
  }),
  hubRoute({
    id: "tryDraft",
    method: "POST",
    path: "/api/drafts",
    lane: "read",
    summary: "What lint would say and each tool would get, were this text saved. It writes nothing",
    body: v.strictObject({
      file: field.text,
      text: field.text,
      item: field.about(field.text, "The KIND/NAME that the file belongs to"),
    }),
    reply: shape({
      findings: listOf(
        shape({ severity: oneOf(...SEVERITIES), rule: text, path: text, "line?": count, message: text, "hint?": text }),
      ),
      deliveries: listOf(
        shape({
          target: text,
          state: oneOf("delivered", "held", "none"),
          "expose?": oneOf(...EXPOSURES),
          copies: listOf(shape({ path: text, text })),
          losses,
        }),
      ),
    }),
    handle: ({ host, hubs, body }) => tryDraft(host, hubs, body),
  }),
];
