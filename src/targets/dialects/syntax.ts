import { editConfig, type Format, parseConfig } from "../../system/edit/config.ts";
import { editPage, editsBetween, mapHeader, type Page, readPage, writePage } from "../../system/edit/frontmatter.ts";
import { LoadoutError } from "../../system/errors.ts";
import { tidy } from "../../system/text.ts";
import { asText, defined, omit } from "../../system/values.ts";

/** How a header and a body are stored in a file. */
export interface Syntax {
  read(text: string): Page;
  write(page: Page): string;
  /** Turns an existing file into `page`, and keeps the comments and layout of whatever does not change. */
  update(text: string, page: Page): string;
}

export const markdown: Syntax = {
  read(text) {
    const { fields, body } = readPage(text);
    return { fields, body };
  },
  write: writePage,
  update: (text, page) => editPage(text, editsBetween(readPage(text).fields, page.fields), page.body),
};

/** Cursor's header is not quite YAML: it takes quotes around globs for part of the pattern. */
function withBareGlobs(text: string, { fields: { globs } }: Page): string {
  if (typeof globs !== "string") return text;
  const bare = mapHeader(text, (header) => header.replace(/^globs:[ \t]+["'].*/m, () => `globs: ${globs}`));
  try {
    return readPage(quoteGlobs(bare)).fields.globs === globs ? bare : text;
  } catch (error) {
    if (error instanceof LoadoutError) return text;
    throw error;
  }
}

/** YAML would take a glob that starts with one of these characters for a tag, a comment or an anchor. */
const MISREAD_GLOBS = /^(globs:[ \t]+)((?:[!%&]|#\S).*)/m;

const quoteGlobs = (text: string) =>
  mapHeader(text, (header) =>
    header.replace(MISREAD_GLOBS, (_line, key: string, globs: string) => key + JSON.stringify(globs.trimEnd())),
  );

export const cursorRule: Syntax = {
  read: (text) => markdown.read(quoteGlobs(text)),
  write: (page) => withBareGlobs(writePage(page), page),
  update: (text, page) => withBareGlobs(markdown.update(quoteGlobs(text), page), page),
};

/** Real YAML when written, since not every reader is lenient, but read as people type it. */
export const looseRule: Syntax = {
  ...markdown,
  read: (text) => cursorRule.read(text),
  update: (text, page) => markdown.update(quoteGlobs(text), page),
};

function mapHeaderValues(text: string, change: (key: string, value: string) => string): string {
  const line = /^([\w-]+):[ \t]+(\S.*)/gm;
  return mapHeader(text, (header) => header.replace(line, (_, key, value) => `${key}: ${change(key, value)}`));
}
const quoteAll = (text: string) => mapHeaderValues(text, (_key, value) => JSON.stringify(value.trimEnd()));
const unquoteAll = (text: string, { fields }: Page) =>
  mapHeaderValues(text, (key, value) => (/^["']/.test(value) ? asText(fields[key]) : value));

/** A header in which each value is simply the rest of its line. */
export const lineByLine: Syntax = {
  read: (text) => markdown.read(quoteAll(text)),
  write: (page) => unquoteAll(writePage(page), page),
  update: (text, page) => unquoteAll(markdown.update(quoteAll(text), page), page),
};

/** A config file that holds the body under one key. */
export function configWith(format: Format, bodyKey: string): Syntax {
  const read = (text: string): Page => {
    const fields = parseConfig(format, text);
    const body = fields[bodyKey] ?? "";
    if (typeof body !== "string") throw new LoadoutError("invalid", `${bodyKey} should be text`);
    return { fields: omit(fields, [bodyKey]), body: tidy(body) };
  };
  const update = (text: string, { fields, body }: Page) => {
    const old = read(text);
    const isKept = text !== "" && old.body === body;
    const bodyEdit = isKept ? [] : [{ path: [bodyKey], value: body.includes("\n") ? `${body}\n` : body }];
    return editConfig(format, text, [...editsBetween(old.fields, defined(fields)), ...bodyEdit]);
  };
  return { read, update, write: (page) => update("", page) };
}
