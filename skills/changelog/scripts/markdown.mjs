const BREAKING = "Breaking changes";
const OTHER = "Other changes";
const MAINTENANCE = "Maintenance";
const TITLES = new Map([
  ["feat", "Added"],
  ["fix", "Fixed"],
  ["perf", "Performance"],
  ["security", "Security"],
  ["revert", "Reverted"],
  ...["docs", "test", "chore", "ci", "build", "style", "refactor"].map((type) => [type, MAINTENANCE]),
]);
const ORDER = [BREAKING, "Added", "Fixed", "Performance", "Security", "Reverted", OTHER, MAINTENANCE];
const HASH_LENGTH = 7;

const titleFor = ({ isBreaking, type }) => (isBreaking ? BREAKING : (TITLES.get(type) ?? OTHER));
export const isMaintenance = (commit) => titleFor(commit) === MAINTENANCE;

/** A commit's words stay words: outside its code spans, nothing becomes a tag, a link or emphasis. */
const asText = (text) => text.replace(/`[^`]+`|[\\<[*`]/g, (found) => (found.length > 1 ? found : `\\${found}`));

function entryOf({ hash, title, type, scope, subject, note }) {
  // In "Parser: take tabs", the word before the colon is part of the sentence.
  const words = !TITLES.has(type) ? asText(title) : `${scope ? `**${asText(scope)}:** ` : ""}${asText(subject)}`;
  const entry = `- ${words.replace(/^[#>+-]/, "\\$&")} (${hash.slice(0, HASH_LENGTH)})`;
  return note ? `${entry}: ${asText(note)}` : entry;
}

function groupsOf(commits) {
  const groups = ORDER.map((title) => [title, commits.filter((commit) => titleFor(commit) === title).map(entryOf)]);
  return groups.filter(([, entries]) => entries.length > 0);
}

const headingOf = ({ version, date }) => (version ? `## ${version} - ${date}` : "## Unreleased");

function linesOf(release) {
  const groups = groupsOf(release.commits).flatMap(([title, entries]) => [`### ${title}`, "", ...entries, ""]);
  return [headingOf(release), "", ...(groups.length > 0 ? groups : ["No changes that users will notice.", ""])];
}

export const render = (releases) => releases.flatMap(linesOf).join("\n");

/** The headings of a changelog that name a version or "Unreleased", with the line that each section ends before. */
function sectionsIn(lines) {
  const sections = [];
  let isFenced = false;
  for (const [start, line] of lines.entries()) {
    if (/^\s*(?:```|~~~)/.test(line)) isFenced = !isFenced;
    const [, marks, text = ""] = (!isFenced && /^\uFEFF?(#{1,3}) +(.*)/.exec(line)) || [];
    const version = /^\[?(?:version |release |\S+@)?v?(\d+\.\d+(?:\.\d+)?(?:[-+][\w.+-]+)?)/i.exec(text)?.[1];
    const isSection = version !== undefined || /^\[?(?:unreleased|未发布)/i.test(text);
    const open = sections.at(-1);
    if (open && open.end === undefined && (isSection || marks?.length <= open.level)) open.end = start;
    if (isSection) sections.push({ start, version, level: marks.length });
  }
  return sections.map((section) => ({ ...section, end: section.end ?? lines.length }));
}

/** Puts entries first under their titles in a section that is there, and adds the titles that it lacks. */
function merged(section, commits) {
  const lines = [...section];
  const fresh = [];
  for (const [title, entries] of groupsOf(commits)) {
    const at = lines.findIndex((line) => line.trim().toLowerCase() === `### ${title.toLowerCase()}`);
    if (at < 0) fresh.push("", `### ${title}`, "", ...entries);
    else lines.splice(lines[at + 1]?.trim() === "" ? at + 2 : at + 1, 0, ...entries);
  }
  // Link definitions stay at the foot of the file.
  const last = lines.findLastIndex((line) => line.trim() !== "" && !/^\[[^\]]+\]: /.test(line));
  return lines.toSpliced(last + 1, 0, ...fresh);
}

/** The changelog with what it lacks added. No line is removed, and only an "Unreleased" heading is ever changed. */
export function updated(text, releases) {
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = text.slice(bom.length).trim() === "" ? "# Changelog\n" : text.slice(bom.length);
  const carriage = body.includes("\r\n") ? "\r" : "";
  // Each old line keeps its own line end, and is marked by it; new lines get the file's usual one.
  const lines = (body.endsWith("\n") ? body : `${body}${carriage}\n`).split(/(?<=\n)/);
  const sections = sectionsIn(lines);
  const named = new Set((body.match(/\b[\da-f]{7,64}\b/g) ?? []).map((hash) => hash.slice(0, HASH_LENGTH)));
  const isNamed = ({ hash }) => named.has(hash.slice(0, HASH_LENGTH));

  const known = releases.findIndex(({ version }) => version && sections.some((section) => section.version === version));
  const newer = known < 0 ? releases : releases.slice(0, known);
  const open = sections.find(({ version }) => version === undefined);
  const start = (open ?? sections[0])?.start ?? lines.length;
  const held = open ? lines.slice(open.start, open.end) : [];
  // What was written under "Unreleased" has since gone out with the release that its entries are in.
  const isHeld = ({ hash }) => held.some((line) => line.includes(hash.slice(0, HASH_LENGTH)));
  const heir =
    open &&
    (newer.findLast(({ commits }) => commits.some(isHeld)) ?? newer.find(({ version, isNew }) => !version || isNew));

  const added = newer.flatMap((release) => {
    const commits = release.commits.filter((commit) => !isNamed(commit));
    if (release === heir) return merged(release.version ? held.with(0, headingOf(release)) : held, commits);
    return release.version || commits.length > 0 ? linesOf({ ...release, commits }) : [];
  });
  const isBlank = (line = "") => line.trim() === "";
  const all = [...lines.slice(0, start), ...(heir ? [] : held), ...added, ...lines.slice(start + held.length)];
  const spaced = all.flatMap((line, at) => (/^## [^\n]*$/.test(line) && !isBlank(all[at - 1]) ? ["", line] : line));
  if (spaced.at(-1) === "") spaced.pop();
  return added.length === 0
    ? text
    : bom + spaced.map((line) => (line.endsWith("\n") ? line : `${line}${carriage}\n`)).join("");
}
