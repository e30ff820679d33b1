import { basename, dirname, join, resolve } from "node:path";
import { itemId, slug } from "../../hub/items.ts";
import { asStored, editMarkdown, type Markdown, UNMARKED } from "../../system/edit/markdown.ts";
import { slotId } from "../../system/edit/parts.ts";
import { attempt } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { expandHome } from "../../system/host.ts";
import { asText, unique } from "../../system/values.ts";
import { expand, isGoodFor, isUserPath, type Place, type Reader, speakerOf } from "../../targets/places.ts";
import type { FileKey, Tool } from "../../targets/tool.ts";
import type { Workspace } from "../workspace.ts";
import { WIRING } from "./copies.ts";

export const TEXT_SLOT = { block: UNMARKED };

/** A context file, such as AGENTS.md or CLAUDE.md, as it stands. */
export interface Document {
  place: Place;
  /** Its unmarked text. */
  text?: string;
  /** The id of the rule that this text is. */
  holder?: string;
  /** The documents that it imports. */
  imports: Document[];
  /** The tools that read it for certain: directly, by a setting, or through an import that the user wrote. */
  readers: string[];
  /** Whether it is there for any reason but Loadout's own blocks. */
  isUsers: boolean;
}

/** A value in one of a tool's settings files. One that cannot be read counts as not set. */
export function settingOf(workspace: Workspace, tool: Tool, { path, key }: FileKey): unknown {
  // A project's plan may look at the user's settings only to warn: its files must not depend on them.
  const files = isUserPath(path) && workspace.site.root !== undefined ? workspace.outside : workspace;
  const file = expand(workspace.host, tool, path, workspace.site.root);
  return attempt([], file, () => files.file(file).get({ key }));
}

export function namesInSetting(workspace: Workspace, tool: Tool, setting: FileKey | undefined): string[] | undefined {
  const names = setting && settingOf(workspace, tool, setting);
  return names === undefined ? undefined : [names].flat().map(asText);
}

/** Whether the tool reads another of its own documents in place of this one. */
function isReplaced({ host, site, places, disk }: Workspace, { tool, hiddenBy }: Reader): boolean {
  const path = hiddenBy && expand(host, tool, hiddenBy, site.root);
  return path !== undefined && disk.has(path) && places.some(({ spellings }) => spellings.includes(path));
}

function directReaders(workspace: Workspace, place: Place): string[] {
  const { site } = workspace;
  return workspace.tools
    .filter((tool) => {
      const reader = place.readers.find(
        (candidate) => candidate.tool === tool && isGoodFor(candidate) && !isReplaced(workspace, candidate),
      );
      const names = namesInSetting(workspace, tool, tool.contextSetting?.[site.scope]);
      if (!names || place.key) return reader !== undefined;
      const folder = site.root ?? expand(workspace.host, tool, "$ROOT");
      const isNamed = (path: string) => names.some((name) => join(folder, name) === path);
      return reader?.needs ? names.includes(basename(reader.needs.path)) : place.spellings.some(isNamed);
    })
    .map(({ id }) => id);
}

/** The name that `adopt` gives to the rule for a context file's own text. */
export const ruleNameFor = ({ site }: Workspace, place: Place) =>
  site.root ? slug(basename(place.path, ".md")) : `${speakerOf(place)}-user`;

function holderOf(
  workspace: Workspace,
  place: Place,
  markdown: Markdown | undefined,
  bodies: () => Map<string, string>,
) {
  const { hub, ledger, disk } = workspace;
  if (!markdown || place.key) return undefined;
  const text = markdown.parts.get(UNMARKED);
  const claims = place.spellings.flatMap((path) => ledger.at(path, slotId(TEXT_SLOT)));
  // A rule that was switched off left its file empty, and goes back there when it is switched on.
  const named = itemId("rule", ruleNameFor(workspace, place));
  const isVacated = () => hub.items.has(named) && disk.has(place.path) && !ledger.shells(place.path).includes("-");
  if (claims.length > 0)
    return claims.find(({ item, original }) => original || hub.broken.has(item) || item === named)?.item;
  if (text !== undefined) return bodies().get(text);
  return markdown.imports.length === 0 && !markdown.parts.has(named) && isVacated() ? named : undefined;
}

export function readDocuments(workspace: Workspace): Document[] {
  const { disk, hub, ledger, host } = workspace;
  let byBody: Map<string, string> | undefined;
  const rules = [...hub.items.values()].flatMap((item) => (item.kind === "rule" ? [item] : []));
  const bodies = () => (byBody ??= new Map(rules.map((rule) => [asStored(UNMARKED, rule.body) ?? "", rule.id])));
  const contents = new Map<Document, Markdown | undefined>();

  for (const place of workspace.places.filter(({ shape }) => shape === "document")) {
    // One that cannot be read is reported by whatever comes to write in it.
    const markdown = attempt([], place.path, () => workspace.file(place.path).markdown(place.key));
    const found = markdown?.parts.get(UNMARKED);
    // What another manager generated, and `adopt` has taken in since, is about to go.
    const isLeftover = ledger
      .at(place.path, slotId(TEXT_SLOT))
      .some(({ item, hash }) => item === WIRING && hash === valueHash(found));
    const text = isLeftover ? undefined : found;
    const isOurs = ledger.shells(place.path).includes("-") && text === undefined && !markdown?.imports.length;
    const holder = holderOf(workspace, place, markdown, bodies);
    const readers = directReaders(workspace, place);
    contents.set({ place, text, holder, imports: [], readers, isUsers: disk.has(place.path) && !isOurs }, markdown);
  }
  const documents = [...contents.keys()];
  for (const [document, markdown] of contents) {
    const paths = (markdown?.imports ?? []).map((path) =>
      resolve(dirname(document.place.path), expandHome(host, path)),
    );
    document.imports = documents.filter(
      (other) => other !== document && other.place.spellings.some((path) => paths.includes(path)),
    );
    for (const imported of document.imports) imported.readers = unique([...imported.readers, ...importersOf(document)]);
  }
  return documents;
}

/** The tools that follow the `@path` lines in a document. */
export const importersOf = ({ place }: Document) =>
  place.readers.filter(({ imports }) => imports).map(({ tool }) => tool.id);

/** The documents whose presence stops a fallback from being read. */
export function displacing(workspace: Workspace, documents: Document[], { tool, unless = [] }: Reader): Document[] {
  const paths = unless.map((path) => expand(workspace.host, tool, path, workspace.site.root));
  return documents.filter(({ place }) => place.spellings.some((path) => paths.includes(path)));
}

/** A document's text once `parts` are written, and the other blocks that Loadout wrote there are gone. */
export function textAfter(workspace: Workspace, place: Place, parts: Map<string, string>, seed = ""): string {
  const file = workspace.file(place.path);
  const ours = [...file.markdown().parts.keys()].filter(
    (block) => workspace.ledger.at(place.path, slotId({ block })).length > 0,
  );
  const removals = ours.map((block): [string, undefined] => [block, undefined]);
  return editMarkdown(file.text ?? seed, new Map([...removals, ...parts]));
}

/** The lines that two texts share, short ones such as headings aside. */
export function sharedLines(a: string, b: string): string[] {
  const lines = new Set(a.split("\n").map((line) => line.trim()));
  const shared = unique(b.split("\n").map((line) => line.trim())).filter((line) => lines.has(line));
  return a === b ? shared : shared.filter((line) => line.length >= 20 && !line.startsWith("#"));
}
