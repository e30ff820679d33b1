import { isUtf8 } from "node:buffer";
import { createDecipheriv, pbkdf2Sync } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { Disk } from "../system/disk.ts";
import { LoadoutError } from "../system/errors.ts";
import { expandHome, type Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { splitBom } from "../system/text.ts";
import { unique, valueAt } from "../system/values.ts";

export const PASS_FILE = "secret.key";
const SEAL = `openssl enc -aes-256-cbc -pbkdf2 -iter 100000 -pass file:${PASS_FILE}`;
/** OpenSSL starts a file with these eight bytes and eight of salt, and reads this much of a pass file's first line. */
const [MAGIC, HEADER_BYTES, PASS_BYTES] = ["Salted__", 16, 1023];

export const unresolved = (message: string, hint: string, path?: string) =>
  new LoadoutError("unresolved", message, { hint, path });

/** What `${file://…}` names. `passFile` is there for a sealed file. */
export function fileReference(host: Host, hubDir: string, reference: string) {
  const [, file = reference, key] = /^(.*)#([^#]*)$/.exec(reference) ?? [];
  const path = resolve(hubDir, expandHome(host, file));
  return { path, key, passFile: /\.enc$/i.test(path) ? join(dirname(path), PASS_FILE) : undefined };
}

/** OpenSSL takes a BOM or a CR for a part of the password, and an editor may have added either since. */
function passwordsIn(bytes: Buffer): Buffer[] {
  const line = /^[^\n\0]*/.exec(bytes.toString("latin1", 0, PASS_BYTES))![0];
  const clean = line.replace(/^\xef\xbb\xbf|\r$/g, "");
  return unique([line, clean, `${clean}\r`]).map((password) => Buffer.from(password, "latin1"));
}

function decrypt(sealed: Buffer, password: Buffer): string | undefined {
  const derived = pbkdf2Sync(password, sealed.subarray(MAGIC.length, HEADER_BYTES), 100_000, 48, "sha256");
  const cipher = createDecipheriv("aes-256-cbc", derived.subarray(0, 32), derived.subarray(32));
  try {
    const plain = Buffer.concat([cipher.update(sealed.subarray(HEADER_BYTES)), cipher.final()]);
    // One wrong password in 256 gives valid padding.
    return isUtf8(plain) ? plain.toString() : undefined;
  } catch {
    return undefined;
  }
}

function unseal(disk: Disk, path: string, passFile: string): string {
  const stored = disk.bytes(path, LIMITS.textBytes)!;
  const isSealed = (bytes: Buffer) => bytes.toString("latin1", 0, MAGIC.length) === MAGIC;
  // With `-a`, OpenSSL writes base64.
  const sealed = isSealed(stored) ? stored : Buffer.from(splitBom(stored.toString())[1], "base64");
  if (!isSealed(sealed)) throw unresolved("this file was not sealed by OpenSSL", `Seal it with \`${SEAL}\`.`, path);
  const pass = disk.bytes(passFile, LIMITS.textBytes);
  if (!pass) throw unresolved(`there is no ${PASS_FILE} beside this sealed file`, "Put its pass file there.", path);
  for (const password of passwordsIn(pass)) {
    const text = decrypt(sealed, password);
    if (text !== undefined) return text;
  }
  throw unresolved(`${PASS_FILE} does not open this file`, `Check that it is text, sealed with \`${SEAL}\`.`, path);
}

export const isOpenToOthers = ({ platform }: Host, mode: number) => (mode & 0o077) !== 0 && platform !== "win32";

/** A key of an env file, or a sealed file: the whole of it, or one key if it is an env file. */
export function readSecretFile(host: Host, hubDir: string, reference: string): string {
  const { path, key, passFile } = fileReference(host, hubDir, reference);
  if (key === undefined && !passFile)
    throw unresolved("this reference names no key", "Write ${file://PATH#KEY}, or ${file://PATH.enc}.", path);
  const disk = new Disk();
  const mode = disk.stat(path)?.mode;
  if (mode === undefined)
    throw unresolved("this file is not there", "Put it there, or correct the path in the hub.", path);
  if (!passFile && isOpenToOthers(host, mode))
    throw unresolved("others can read this file of secrets", "Give it mode 600.", path);
  const [, text] = splitBom(passFile ? unseal(disk, path, passFile) : (disk.text(path) ?? ""));
  if (key === undefined) return text.replace(/\r?\n$/, "");
  const value = valueAt(parseEnv(text), [key]);
  if (typeof value !== "string") throw unresolved(`the file has no ${key}`, `Add a line ${key}=VALUE.`, path);
  return value;
}
