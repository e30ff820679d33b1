import { keyedEntries, keyedItem, proseItem } from "../../hub/defined.ts";
import { API, FOLDERS, isKeyedKind, KINDS } from "../../hub/items.ts";
import { LOCK_FILE } from "../../hub/origin.ts";
import { PERMISSIONS_FILE, readPermissions } from "../../hub/permissions.ts";
import { readProvider } from "../../hub/providers.ts";
import { SETTINGS_FILES } from "../../hub/settings-file.ts";
import { readSettings } from "../../hub/settings.ts";
import { readHeader } from "../../hub/skills.ts";
import { ANY_TOOL } from "../../hub/tool-rows.ts";
import { PREAMBLE } from "../../sync/hub-files.ts";
import { editConfig, type KeyEdit, parseConfig } from "../../system/edit/config.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { attempt } from "../../system/errors.ts";
import { decode } from "../../system/text.ts";
import { isFields, sameValue, unique, valueAt } from "../../system/values.ts";
import { isSkillFile, isText, type Piece, pieceOf } from "../sources/content.ts";
import { lockIn, lockText } from "../sources/lock.ts";
import { mergeData, mergeText } from "../sources/merge.ts";

const formatOf = (name: string): "yaml" | "json" | undefined =>
  /\.ya?ml$/i.test(name) ? "yaml" : name === LOCK_FILE || /\.json$/i.test(name) ? "json" : undefined;

/** Throws if the hub would not load this file. */
function load({ name, bytes }: Piece): void {
  const [text, format] = [decode(bytes), formatOf(name)];
  const [top, ...rest] = name.split("/");
  const kind = KINDS.find((one) => FOLDERS[one] === top);
  if (format) parseConfig(format, text);
  if (name === LOCK_FILE) lockIn(name, () => text);
  else if (SETTINGS_FILES.includes(name))
    readSettings(name, text, ANY_TOOL, /^\W*extends\b/im.test(text) ? "unknown" : undefined);
  else if (name === PERMISSIONS_FILE) readPermissions(name, text, "user", ANY_TOOL);
  else if (top === API && format) for (const [key, raw] of Object.entries(readYaml(text).value)) readProvider(key, raw);
  else if (!kind) return;
  else if (isKeyedKind(kind)) {
    for (const { at, raw } of format ? keyedEntries(kind, readYaml(text).value) : [])
      keyedItem(kind, name, at, raw, ANY_TOOL);
  } else if (kind === "skill") {
    if (rest.length === 2 && isSkillFile(rest[1]!)) readHeader(name, bytes);
  } else if (/\.md$/i.test(name)) proseItem(kind, "item", name, text, ANY_TOOL);
}

const loads = (piece: Piece) => attempt([], "", () => (load(piece), true)) === true;

function editsBetween(before: unknown, after: unknown, path: string[] = []): KeyEdit[] {
  if (sameValue(before, after)) return [];
  if (!isFields(before) || !isFields(after)) return [{ path, value: after }];
  return unique([...Object.keys(before), ...Object.keys(after)]).flatMap((key) =>
    editsBetween(valueAt(before, [key]), valueAt(after, [key]), [...path, key]),
  );
}

/** A pin is one fact, and two servers that only share a name are not made into a third. */
const isWholeIn = (name: string) => (path: string[], base: unknown) =>
  name === LOCK_FILE
    ? path.length > 1
    : name.includes("/") && base === undefined && path.length > 0 && !/^(?:mcp_?)?servers$/i.test(path.at(-1)!);

interface Attempt {
  piece: Piece;
  isClean: boolean;
}

function byLines(base: Piece | undefined, ours: Piece, theirs: Piece, keepsBoth: boolean): Attempt {
  let isClean = base !== undefined;
  const piece = base ? mergeText(base, ours, theirs, () => (isClean = false), keepsBoth) : ours;
  return { piece, isClean };
}

/** Lines keep both sides' comments, so they are tried first, and taken where they come to the same data. */
function byKeys(format: "yaml" | "json", base: Piece | undefined, ours: Piece, theirs: Piece): Attempt {
  const { name, mode } = ours;
  const dataOf = (piece?: Piece) => piece && parseConfig(format, decode(piece.bytes));
  let isClean = true;
  const data = mergeData([base, ours, theirs].map(dataOf), () => (isClean = false), isWholeIn(name));
  const textAs = (text: string) => ({ piece: pieceOf(name, Buffer.from(text), mode), isClean });
  if (name === LOCK_FILE) return textAs(lockText(lockIn(name, () => JSON.stringify(data))));
  // Two changes to one list are a conflict as data, and need not be one as lines.
  const plain = byLines(base, ours, theirs, false);
  if (!isClean && plain.isClean && loads(plain.piece)) return plain;
  const { piece } = byLines(base, ours, theirs, true);
  if (
    sameValue(
      attempt([], "", () => dataOf(piece)),
      data,
    )
  )
    return { piece, isClean };
  const isUntouched = decode(ours.bytes) === PREAMBLE && sameValue(data, { ...dataOf(ours), ...dataOf(theirs) });
  return isUntouched
    ? { piece: theirs, isClean }
    : textAs(editConfig(format, decode(ours.bytes), editsBetween(dataOf(ours), data)));
}

/** Where both changed the same thing it has `ours`. A file that loads is never made into one that does not. */
export function mergeFile(base: Piece | undefined, ours: Piece, theirs: Piece): Attempt {
  const unmerged = { piece: ours, isClean: false };
  if (![base ?? ours, ours, theirs].every(isText)) return unmerged;
  const format = formatOf(ours.name);
  const merged =
    (format && attempt([], "", () => byKeys(format, base, ours, theirs))) ?? byLines(base, ours, theirs, false);
  return loads(merged.piece) || !loads(ours) ? merged : unmerged;
}
