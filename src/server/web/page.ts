import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { dirname, extname, join } from "node:path";
import type { Host } from "../../system/host.ts";
import type { Visits } from "../visits.ts";

// The app's own files. They hold no data, so they need no token.

const FILE = /^\/(?:icon\.svg|assets\/[\w-][\w.-]*)$/;
const TYPES: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};
/** ui/index.html holds these. */
const [NONCE, TOKEN] = ["__NONCE__", "__TOKEN__"];

/** The component library and the editor add style sheets of their own, which is what the nonce is for. */
const policy = (nonce: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");

const GUARDS = {
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

export const isForPage = (method: string | undefined, pathname: string) =>
  method === "GET" && (pathname === "/" || FILE.test(pathname));

export async function servePage(host: Host, visits: Visits, url: URL, response: ServerResponse): Promise<void> {
  const folder = join(dirname(host.program[1]), "ui");
  if (url.pathname !== "/") {
    const bytes = await readFile(join(folder, url.pathname)).catch(() => undefined);
    const type = TYPES[extname(url.pathname)];
    if (!bytes || !type) return void response.writeHead(404, GUARDS).end();
    // The build names an asset after its content.
    const cache = url.pathname.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache";
    return void response.writeHead(200, { ...GUARDS, "content-type": type, "cache-control": cache }).end(bytes);
  }
  const page = await readFile(join(folder, "index.html"), "utf8");
  const code = url.searchParams.get("link");
  const token = code === null ? "" : visits.enter(code);
  const nonce = randomBytes(16).toString("hex");
  response
    .writeHead(token === undefined ? 403 : 200, {
      ...GUARDS,
      "content-type": "text/html; charset=utf-8",
      "cache-control": "no-store",
      "content-security-policy": policy(nonce),
    })
    .end(page.replaceAll(NONCE, nonce).replace(TOKEN, token ?? ""));
}
