import * as v from "valibot";
import { sitesThere } from "../../../hub/locate.ts";
import { editProfile, profilesWithMembers } from "../../../library/switches/edit-profile.ts";
import { switchProfiles } from "../../../library/switches/use.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { wakeProxy } from "../../control.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { flag, listOf, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";
import { switched } from "./library-routes.ts";
import { conflicts, PROBLEMS, scope, texts } from "./shapes.ts";

export const PROFILE_ROUTES = [
  hubRoute({
    id: "listProfiles",
    method: "GET",
    path: "/api/profiles",
    lane: "read",
    summary: "The profiles, each with its members as the file has them and the items that those come to",
    reply: shape({ profiles: listOf(shape({ name: text, scope, inUse: flag, members: texts, items: texts })) }),
    handle: ({ host, hubs }) => ({
      profiles: sitesThere(host, hubs).length > 0 ? profilesWithMembers(host, hubs) : [],
    }),
  }),
  hubRoute({
    id: "useProfiles",
    method: "POST",
    path: "/api/profiles",
    lane: "write",
    summary: "Put exactly these profiles in use, as `loadout use` does",
    body: v.strictObject({ use: field.texts }),
    reply: shape({ switched, conflicts, ...PROBLEMS }),
    handle: ({ host, hubs, body }) => switchProfiles(host, hubs, body.use, wakeProxy),
  }),
  hubRoute({
    id: "editProfile",
    method: "PUT",
    path: "/api/profiles/{name}",
    lane: "write",
    summary: "Make a profile, change its members or delete it",
    body: v.strictObject({
      add: field.about(field.texts, "KIND/NAME, or tag:NAME"),
      remove: v.optional(field.texts),
      delete: v.optional(field.flag),
    }),
    reply: shape({ "run?": text, switched, errors: problems }),
    handle: ({ host, hubs, name, body }) => withRun(host, (watched) => editProfile(watched, hubs, name, body)),
  }),
];
