import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

export const PAGES = [
  "README.md",
  ...readdirSync(`${ROOT}docs`).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export interface Block {
  page: string;
  /** Empty for a diagram or a sample of output. */
  language: string;
  text: string;
}

const FENCED = /^( *)```(\w*)\n([^]*?)^\1```$/gm;
/** A line, with those that a backslash or a here-document joins to it. */
const COMMAND = /^.*<< ?'?(\w+)'?.*\n[^]*?^\1$|^(?:.*\\\n)*.+$/gm;

export const textOf = (page: string) => readFileSync(ROOT + page, "utf8");

export const proseOf = (page: string) => textOf(page).replace(FENCED, "");

export const blocksOf = (page: string): Block[] =>
  [...textOf(page).matchAll(FENCED)].map(([, indent, language, text]) => ({
    page,
    language,
    text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));

/** The commands of a shell block, without its comments. */
export const commandsOf = ({ text }: Block): string[] =>
  (text.match(COMMAND) ?? []).flatMap((command) => command.replace(/(?:^|\s+)#(?: .*)?$/, "") || []);

/** The file that a block's opening comment names, from the hub's root. */
export const fileOf = ({ text }: Block) =>
  /^(?:#|\/\/) .*?(?:~\/\.loadout\/)?([\w./-]+\.(?:yaml|md|py|ts))/.exec(text)?.[1];

const HUB_FILE = /^(?:(?:loadout|permissions|cc-switch|(?:api|hooks|mcp|prompts|skills)\/.+)\.yaml|SKILL\.md)$/;

export const isHubFile = (block: Block) => block.language === "yaml" && HUB_FILE.test(fileOf(block) ?? "");
