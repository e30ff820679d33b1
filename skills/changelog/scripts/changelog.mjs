#!/usr/bin/env node
import { existsSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { isShallow, nextVersion, readReleases, Refusal, versionIn } from "./history.mjs";
import { isMaintenance, render, updated } from "./markdown.mjs";

const USAGE = `Usage: node changelog.mjs [RANGE] [options]

Prints a changelog of the git repository that it is run in. RANGE is as for git log, such as v1.0.0..v1.1.0.

  --unreleased         only what came after the last version tag
  --release VERSION    list those changes under this version
  --date YYYY-MM-DD    that version's date; today by default
  --path FOLDER        only commits that touch this folder
  --tag-prefix TEXT    what version tags start with, such as api@
  --all-types          list docs, tests and chores too
  --update FILE        add what this file lacks, and print no changelog
  --json               print data, with the next semantic version
`;

const [text, flag] = [{ type: "string" }, { type: "boolean" }];
const OPTIONS = {
  unreleased: flag,
  release: text,
  date: text,
  path: text,
  "tag-prefix": text,
  "all-types": flag,
  update: text,
  json: flag,
  help: flag,
};

function update(file, releases) {
  const path = existsSync(file) ? realpathSync(file) : file;
  const bytes = existsSync(path) ? readFileSync(path) : undefined;
  const before = bytes?.toString() ?? "";
  if (bytes && !bytes.equals(Buffer.from(before)))
    throw new Refusal(`${file} is not UTF-8 text, and was left as it is`);
  const after = updated(before, releases);
  if (after === before) return `${file} is up to date.`;
  // Renamed into place, so that a full disk cannot leave half a changelog.
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, after, { flag: "wx", mode: bytes && statSync(path).mode });
  renameSync(temporary, path);
  return `Updated ${file}.`;
}

function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (values.help) return process.stdout.write(USAGE);
  if (positionals.length > 1) throw new Refusal("give one range, such as v1.0.0..v1.1.0");
  const version = values.release === undefined ? undefined : versionIn(values.release);
  if (values.release !== undefined && !version) throw new Refusal("--release takes a version, such as 1.4.0");
  const date = values.date ?? new Date().toLocaleDateString("sv");
  if (!/^\d{4}-\d\d-\d\d$/.test(date)) throw new Refusal("--date takes a date, such as 2030-01-31");

  if (isShallow()) console.error("warning: this clone is shallow; `git fetch --unshallow --tags` gets the rest");
  const [range = "HEAD"] = positionals;
  const read = (revisions) =>
    readReleases({ range: revisions, path: values.path, tagPrefix: values["tag-prefix"] ?? "" });
  const [pending, ...tagged] = read(range);
  if (version && tagged.some((release) => release.version === version))
    throw new Refusal(`${version} has a tag already`);
  const releases = [
    { ...pending, ...(version && { version, date, isNew: true }) },
    ...(values.unreleased ? [] : tagged),
  ]
    .map((release) => ({
      ...release,
      commits: release.commits.filter((commit) => values["all-types"] || !isMaintenance(commit)),
    }))
    .filter((release) => release.version || release.commits.length > 0);

  if (values.update) console.error(update(values.update, releases));
  if (values.json) {
    // The last version may lie before the range.
    const last = (tagged[0] ?? read(range.split(/\.{2,3}/).at(-1) || "HEAD")[1])?.version;
    console.log(
      JSON.stringify({ last: last ?? null, next: nextVersion(last, pending.commits) ?? null, releases }, null, 2),
    );
  } else if (releases.length === 0) console.error("There are no changes to list.");
  else if (!values.update) process.stdout.write(render(releases));
}

try {
  main();
} catch (error) {
  const isUsage = error.code?.startsWith("ERR_PARSE_ARGS");
  if (!(error instanceof Refusal || isUsage || error.syscall)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = isUsage ? 2 : 1;
}
