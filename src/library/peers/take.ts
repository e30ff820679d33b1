import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Defined, FOLDERS, type Skill } from "../../hub/items.ts";
import { isBroken } from "../../hub/load.ts";
import { mapStrings } from "../../hub/references.ts";
import { asCopied, SKILL_FILE, storedPath } from "../../hub/skills.ts";
import { holdsToken } from "../../hub/tokens.ts";
import { draftNew } from "../../sync/adopt/hub-text.ts";
import { isLitter } from "../../sync/plan/compare-skill.ts";
import { copyOf } from "../../sync/plan/skill-writes.ts";
import type { FileWrite, Task } from "../../sync/task.ts";
import { entryAt } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import { gitIgnored } from "../../system/git.ts";
import { fingerprint } from "../../system/hash.ts";
import { under } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";
import { nonEmpty, sameValue } from "../../system/values.ts";
import { contentHash, type Lock } from "../sources/lock.ts";
import { type DefinedOffer, idOf, type Offer, type SkillOffer } from "./haul.ts";
import type { Move } from "./move.ts";

const TOKEN_HINT = "It is now in the hub, and sync would copy it. Take it out of both first.";

function refuse(move: Move, offer: Offer, file: string): void {
  const id = shellWord(idOf(offer));
  const hint = `The hub's stays. \`loadout remove ${id}\` and \`loadout adopt ${id} --from ${move.haul.peer.name}\` take this one.`;
  move.conflicts.push({ path: offer.path, item: idOf(offer), reason: `differs from the hub's, in ${file}`, hint });
}

function bringIn(move: Move, offer: Offer, work: Pick<Task, "path" | "writes"> & Partial<Task>): void {
  const { kind, name, path, switches } = offer;
  move.held.set(offer, move.take({ item: idOf(offer), kind, name, sources: [path] }, work));
  if (nonEmpty(switches)) move.switches.set(idOf(offer), switches);
}

/** With each secret's value in place of its name, since a project's second adopt would give it another. */
function meaningOf({ fields, body, overrides }: Defined, secretFor: (name: string) => string | undefined) {
  const resolve = (text: string) =>
    text.replace(/\$\{secret:([\w.-]+)\}/g, (whole, name: string) => secretFor(name) ?? whole);
  return [mapStrings({ fields, overrides }, resolve), body];
}

function takeDefined(move: Move, offer: DefinedOffer): void {
  const { workspace, haul } = move;
  const { kind, name, path } = offer;
  const secrets = new Map<string, string>();
  const stated = kind === "mcp" ? move.stash.hide(workspace.site, name, offer.stated, secrets) : offer.stated;
  const draft = draftNew(workspace, offer, stated, offer.verbatim);
  if (!draft) return haul.skip(idOf(offer), path, "it is empty");
  const existing = workspace.hub.items.get(idOf(offer)) as Defined | undefined;
  if (existing) {
    const [ours, theirs] = [
      meaningOf(existing, (key) => move.storedSecrets.get(key)),
      meaningOf(draft.item, (key) => secrets.get(key) ?? move.storedSecrets.get(key)),
    ];
    return sameValue(ours, theirs) ? void move.held.set(offer, undefined) : refuse(move, offer, existing.file);
  }
  if (draft.write.expected !== undefined)
    throw new LoadoutError("invalid", "the hub has something else of this name", { path: draft.item.file });
  move.stash.keep(secrets);
  for (const [key, value] of secrets) move.secrets.set(key, value);
  if (secrets.size > 0) {
    const names = [...secrets.keys()].map((key) => `\${secret:${key}}`).join(", ");
    haul.warnings.push({ path, message: `${idOf(offer)} keeps its literal token here; the hub has ${names}` });
  }
  if (kind !== "mcp" && holdsToken(`${JSON.stringify(stated.fields)}\n${stated.body}`))
    haul.warnings.push({ path, message: `${idOf(offer)} seems to hold a token`, hint: TOKEN_HINT });
  bringIn(move, offer, { path: draft.item.file, writes: [draft.write] });
}

function takeSkill(move: Move, offer: SkillOffer, lock: () => Lock): void {
  const { workspace, haul } = move;
  const { skill, main, origin } = offer;
  const rewritten = main === undefined ? undefined : Buffer.from(main);
  const files = skill.files
    .filter(({ name }) => !isLitter(name))
    .map((file) =>
      rewritten && file.name === SKILL_FILE ? { ...file, link: undefined, ...fingerprint(rewritten) } : file,
    );
  const hash = contentHash(files);
  const existing = workspace.hub.items.get(skill.id) as Skill | undefined;
  if (existing && contentHash(existing.files) !== hash) return refuse(move, offer, existing.folder);
  const path = join(workspace.site.dir, FOLDERS.skill, skill.name);
  const folder = workspace.disk.real(path);
  if (!existing && entryAt(folder))
    throw new LoadoutError("invalid", "the hub has something else of this name", { path });
  if (origin && !lock().items.has(skill.id))
    lock().items.set(skill.id, { ...origin, hash, ...(!offer.isUnedited && { unverified: true as const }) });
  if (existing) return void move.held.set(offer, undefined);

  const writes = files.map((file): FileWrite => {
    const write = copyOf(skill, file, under(folder, file.name));
    const source = storedPath(skill.folder, file);
    if (file.link === undefined && holdsToken(readFileSync(source, "latin1")))
      haul.warnings.push({ path: source, message: "this seems to hold a token", hint: TOKEN_HINT });
    return rewritten && file.name === SKILL_FILE ? { ...write, content: { bytes: rewritten } } : write;
  });
  bringIn(move, offer, { path, folder, writes, newTree: asCopied(files) });
}

/** A project's hub is committed, so nothing that git ignores goes into it. */
function withoutIgnored({ workspace, haul }: Move, offers: Offer[], root: string): Offer[] {
  const { disk, host } = workspace;
  const filesOf = ({ skill: { folder, files } }: SkillOffer) =>
    // Git refuses to look into a submodule.
    disk.has(under(folder, ".git")) ? [] : files.map((file) => storedPath(folder, file));
  // ruler has git ignore the AGENTS.md that it writes, and so the text of the project's own that it put in there.
  const mains = new Map(
    offers.map((offer) => [offer, offer.path === join(root, "AGENTS.md") ? undefined : disk.real(offer.path)]),
  );
  const paths = offers.flatMap((offer) =>
    [mains.get(offer) ?? [], offer.kind === "skill" ? filesOf(offer) : []].flat(),
  );
  const ignored = gitIgnored(host, root, paths);
  return offers.flatMap((offer): Offer | [] => {
    const isSkill = offer.kind === "skill";
    if (ignored.has(mains.get(offer) ?? "") || (isSkill && ignored.has(under(offer.skill.folder, SKILL_FILE)))) {
      const remedy = isSkill && offer.origin ? `; \`loadout add ${shellWord(offer.origin.source)}\` fetches it` : "";
      haul.skip(idOf(offer), offer.path, `git ignores it, so it stays out of the project's hub${remedy}`);
      if (offer.kind === "rule") haul.privateRules.push(offer.stated.body);
      return [];
    }
    if (!isSkill) return offer;
    const files = offer.skill.files.filter((file) => {
      const path = storedPath(offer.skill.folder, file);
      if (ignored.has(path) && !isLitter(file.name))
        haul.warnings.push({ path, message: "git ignores this file, so it stays out of the hub" });
      return !ignored.has(path);
    });
    return { ...offer, skill: { ...offer.skill, files } };
  });
}

/** Plans the hub's new items. An item that the hub has already is never written over. */
export function takeOffers(move: Move, offers: Offer[], lock: () => Lock): void {
  const { hub, site } = move.workspace;
  for (const offer of site.root ? withoutIgnored(move, offers, site.root) : offers) {
    if (isBroken(hub, idOf(offer)))
      move.haul.skip(idOf(offer), offer.path, "the hub's file for it has to be mended first");
    else
      move.haul.try(offer.path, () =>
        offer.kind === "skill" ? takeSkill(move, offer, lock) : takeDefined(move, offer),
      );
  }
}
