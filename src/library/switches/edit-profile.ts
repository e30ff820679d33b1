import { settingsPath } from "../../hub/settings-file.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { splitList } from "../../hub/schema.ts";
import { findProfile, MODEL_MEMBER } from "../../hub/settings.ts";
import { switchablesOf } from "../../sync/callables.ts";
import { unknownItem } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { type KeyEdit, parseConfig } from "../../system/edit/config.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isSameWord } from "../../system/text.ts";
import { asMap, isFields, unique } from "../../system/values.ts";
import { profilesOf } from "./profiles.ts";
import { editSettings, hubsToSwitch } from "./settings-edit.ts";

export interface ProfileEdit {
  /** Item ids, or `tag:NAME`. */
  add?: string[];
  remove?: string[];
  delete?: boolean;
}

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_. -]{0,63}(?<! )$/u;

const valueOf = (fields: unknown, key: string) =>
  Object.entries(asMap(fields)).find(([own]) => isSameWord(own, key))?.[1];

function deletion({ hub: { settings } }: Workspace, name: string): KeyEdit[] {
  const staying = settings.profilesInUse.filter((other) => other !== name);
  const use = { path: ["use"], value: staying.length > 1 ? staying : staying[0] };
  return [{ path: ["profiles", name], value: undefined }, ...(settings.profilesInUse.includes(name) ? [use] : [])];
}

function membership(workspace: Workspace, name: string, { add = [], remove = [] }: ProfileEdit): KeyEdit[] {
  const { settings } = workspace.hub;
  const { items } = switchablesOf(workspace);
  const unknown = add.find((member) => !items.has(member) && !/^tag:\S/.test(member));
  if (unknown !== undefined)
    throw unknownItem(`the ${workspace.site.scope} hub has no item ${unknown} for a profile`, unknown, [
      ...items.keys(),
    ]);
  const leaving = new Set(remove);
  const members = unique([...(settings.profiles.get(name) ?? []), ...add]).filter((member) => !leaving.has(member));
  const root = parseConfig("yaml", workspace.file(settingsPath(workspace.site)).text ?? "");
  const stated = valueOf(valueOf(root, "profiles"), name);
  const listed = [isFields(stated) ? valueOf(stated, "items") : stated]
    .flat()
    .flatMap((one) => (typeof one === "string" ? splitList(one) : []));
  // The profile's model may stand among its members.
  const value = [...members, ...listed.filter((member) => MODEL_MEMBER.test(member))];
  return [{ path: ["profiles", name, ...(isFields(stated) ? ["items"] : [])], value }];
}

/** Makes, changes or deletes a profile, in the project's hub where the narrowing leaves both. */
export function editProfile(host: Host, narrowing: Narrowing, typed: string, edit: ProfileEdit) {
  return editSettings(host, "edit", narrowing, ({ workspaces }) => {
    const workspace = workspaces.at(-1)!;
    const known = findProfile(workspace.hub.settings, typed);
    if (known === undefined && edit.delete) throw new LoadoutError("not-found", `there is no profile "${typed}"`);
    if (known === undefined && !NAME.test(typed))
      throw new LoadoutError("usage", `${JSON.stringify(typed)} cannot be used as a name`, {
        hint: "Use letters, digits, - and _.",
      });
    const name = known ?? typed;
    return new Map([[workspace, edit.delete ? deletion(workspace, name) : membership(workspace, name, edit)]]);
  });
}

/** Each with its `members` as the file has them: item ids, and `tag:NAME`. */
export const profilesWithMembers = (host: Host, narrowing: Narrowing) =>
  hubsToSwitch(host, narrowing).workspaces.flatMap((workspace) =>
    profilesOf(workspace).map((profile) => ({
      ...profile,
      members: workspace.hub.settings.profiles.get(profile.name)!,
    })),
  );
