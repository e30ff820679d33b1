import { readFileSync } from "node:fs";
import type { Site } from "../../hub/locate.ts";
import { parseReferences } from "../../hub/references.ts";
import { fileReference, PASS_FILE } from "../../hub/secret-files.ts";
import { readSecrets } from "../../hub/secrets.ts";
import { isEnvFile } from "../../hub/skills.ts";
import { holdsToken, literalTokens, tokensInText } from "../../hub/tokens.ts";
import { RUNNABLE_KEYS } from "../../sync/adopt/read-copies.ts";
import { readPage } from "../../system/edit/frontmatter.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { fileAt } from "../../system/looking.ts";
import { under } from "../../system/paths.ts";
import { pick } from "../../system/values.ts";
import type { Content, Piece } from "../sources/content.ts";

const KEY_FILE =
  /(?:^|\/)(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.(?:netrc|npmrc|pypirc|git-credentials|ssh|secrets)|\.?credentials\.json)(?:\/|$)|^secrets(?:\/|$)|^(?:skills\/.+\/)?secrets?\.(?:json|ya?ml|toml|ini|txt)$|\.(?:key|pem|p12|pfx|ppk|jks|keystore)$/i;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\\n[\w+/]{20}|\s*$)/;
/** Here a value is what its key says it is, in an editor's backup too. Elsewhere it may be an example. */
const DECLARATION = /^(?:mcp|api|hooks)\/.*\.(?:ya?ml|json|toml)[^/]*$|^skills\/(?:[^/]+\/skill|[^/]+)\.ya?ml[^/]*$/i;
const SUBAGENT = /^agents\/.*\.md[^/]*$/i;
const PLACEHOLDER = /xxxx|example|your|0000|1234|\.\.\.|^<.*>$/i;
/** A shorter value would be met by chance. */
const SHORTEST_KNOWN = 8;

export const isSecretName = (name: string) =>
  isEnvFile(name) || KEY_FILE.test(name) || name.split("/").includes(PASS_FILE);

/** The files that `${file://…}` references name, and their pass files. */
export function filesNamedIn(host: Host, site: Site, files: Content): string[] {
  const declaring = files.filter(({ name, bytes }) => /\.(?:ya?ml|py)$/i.test(name) && bytes.includes("${file://"));
  return declaring
    .flatMap(({ bytes }) => parseReferences(bytes.toString()))
    .flatMap((piece) => {
      const { path, passFile } = piece.kind === "file" ? fileReference(host, site.dir, piece.path) : {};
      return [path ?? [], passFile ?? []].flat();
    });
}

/** The values that this machine keeps as secrets, whatever they look like. */
export function knownSecrets(host: Host, secretFiles: Iterable<string>): string[] {
  const inFiles = [...secretFiles].flatMap((path) => {
    const stats = fileAt(path);
    const text =
      stats?.isFile() && stats.size < LIMITS.textBytes ? attempt([], path, () => readFileSync(path, "utf8")) : "";
    return path.endsWith(PASS_FILE) ? (text ?? "").split(/\r?\n/, 1) : tokensInText(text ?? "");
  });
  return [...readSecrets(host).inFile(), ...inFiles].filter((value) => value.length >= SHORTEST_KNOWN);
}

const isUnlikeAnExample = (token: string, line: string) =>
  /^[\w+/=.~-]{16,}$/.test(token) &&
  /[a-z]\d+[a-z]+\d/i.test(token) &&
  !PLACEHOLDER.test(token) &&
  // The address of a shared page looks just like that of a webhook.
  (!line.includes(`/${token}`) || /hook/i.test(line));

function textOf({ bytes }: Piece): string {
  // PowerShell writes UTF-16, in which no token could be made out.
  const isWide = bytes.length > 1 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE());
  return isWide ? bytes.toString("latin1").replaceAll("\0", "") : bytes.toString();
}

function declaredTokens(name: string, text: string): string[] {
  if (SUBAGENT.test(name))
    return attempt([], "", () => literalTokens(pick(readPage(text).fields, RUNNABLE_KEYS))) ?? [];
  if (!DECLARATION.test(name)) return [];
  const stated = attempt([], "", () => literalTokens(readYaml(text).value)) ?? tokensInText(text);
  // An entry that is commented out still has its key.
  const inComments = (text.match(/(?<!\S)#.*/g) ?? []).flatMap(tokensInText);
  return [...stated, ...inComments.filter((token) => !PLACEHOLDER.test(token))];
}

function linesWithSecrets(piece: Piece, known: string[], pushed: Set<string>): number[] {
  const text = textOf(piece);
  const declared = declaredTokens(piece.name, text);
  const certain = [...known, ...declared].map((value) => value.trim().split("\n")[0]!);
  const isText = !text.includes("\0");
  const lines = text.split(/\r?\n/);
  const found = lines.flatMap((line, at) => {
    const holds = () =>
      certain.some((value) => line.includes(value)) ||
      holdsToken(line) ||
      PRIVATE_KEY.test(line) ||
      (isText && tokensInText(line).some((token) => isUnlikeAnExample(token, line)));
    return !pushed.has(line) && holds() ? at + 1 : [];
  });
  // YAML can spell a value in escapes, or over several lines.
  return found.length === 0 && declared.some((value) => !text.includes(value.trim().split("\n")[0]!)) ? [1] : found;
}

/** Each line that would bring a secret to the remote. One that the remote has already brings nothing. */
export function secretsIn(site: Site, changed: Content, pushed: Map<string, Piece>, known: string[]): Problem[] {
  return changed.flatMap((piece) => {
    const old = pushed.get(piece.name);
    const lines = linesWithSecrets(piece, known, new Set(old ? textOf(old).split(/\r?\n/) : []));
    return lines.map((line) => ({
      path: under(site.dir, piece.name),
      line,
      message: "this line holds a token or a key",
    }));
  });
}
