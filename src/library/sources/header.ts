import semver from "semver";
import { splitList, withKnownCase } from "../../hub/schema.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { attempt } from "../../system/errors.ts";
import { type Fields, isFields, valueAt } from "../../system/values.ts";
import { type Content, mainPiece } from "./content.ts";

const KEYS = ["name", "description", "metadata", "version", "dependencies"];

export const textIn = (value: unknown) =>
  (typeof value === "string" || typeof value === "number" ? `${value}`.trim() : "") || undefined;

/** What frontmatter says of its item. The Agent Skills spec wants keys of one's own under `metadata`. */
export function factsIn(header: Fields) {
  const fields = withKnownCase(header, KEYS);
  const extras = { ...(isFields(fields.metadata) && withKnownCase(fields.metadata, KEYS)), ...fields };
  const commands = [valueAt(extras, ["dependencies", "commands"])].flat();
  return {
    name: textIn(fields.name),
    description: textIn(fields.description) ?? "",
    version: textIn(extras.version),
    commands: commands.flatMap((entry) => splitList(textIn(entry) ?? "")),
  };
}

export function factsOf(content: Content) {
  const main = mainPiece(content);
  return factsIn(main?.data ?? (main && attempt([], "", () => readPage(main.bytes.toString()).fields)) ?? {});
}

const parsed = (version?: string) => semver.parse(version ?? "", true) ?? semver.coerce(version);

/** Above 0 if the first is higher, and 0 if they are equal or cannot be compared. */
export function compareVersions(a?: string, b?: string): number {
  const [left, right] = [parsed(a), parsed(b)];
  return left && right ? left.compare(right) : 0;
}

/** As in "1.0.0 to 1.1.0, minor". */
export function versionStep(from?: string, to?: string): string | undefined {
  if (from === to) return undefined;
  const order = compareVersions(from, to);
  const size = order > 0 ? "a downgrade" : order < 0 && semver.diff(parsed(from)!, parsed(to)!);
  return `${from ?? "no version"} to ${to ?? "no version"}${size ? `, ${size}` : ""}`;
}
