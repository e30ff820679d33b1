import { createInterface, type Interface } from "node:readline";
import { logIn } from "../../mcp/oauth/login.ts";
import { logOut } from "../../mcp/oauth/logout.ts";
import { remoteServer, serverToLogInTo } from "../../mcp/oauth/remote-server.ts";
import { isLoopback } from "../../mcp/oauth/requests.ts";
import { openBrowser } from "../../system/browser.ts";
import { LoadoutError } from "../../system/errors.ts";
import { serverName } from "../server-name.ts";
import { oneLine } from "../terminal.ts";
import type { Context } from "./context.ts";

interface LoginFlags {
  browser?: boolean;
  scope?: string;
  clientId?: string;
  redirect?: string;
}

const nameIn = ([typed = ""]: string[]) => serverName(typed);

function checkFlags({ redirect, clientId }: LoginFlags): void {
  if (clientId === "") throw new LoadoutError("usage", "--client-id is empty");
  const url = URL.parse(redirect ?? "");
  if (redirect === undefined || (url?.protocol === "http:" && isLoopback(url) && url.port !== "0")) return;
  throw new LoadoutError("usage", "--redirect takes an http address on this machine", {
    hint: "For example http://127.0.0.1:8976/callback.",
  });
}

export async function loginCommand({ host, terminal, flags, args }: Context<LoginFlags>): Promise<number> {
  checkFlags(flags);
  const name = nameIn(args);
  const server = serverToLogInTo(host, name, flags);
  let pasted: Interface | undefined;
  const visit = (address: string, deliver: (address: string) => boolean) => {
    const opens = flags.browser && (process.stderr.isTTY || host.env.BROWSER) && openBrowser(host, address);
    const lead = opens ? "Your browser opens this address" : "Open this address";
    terminal.message([`${lead} to log in to mcp/${oneLine(name)}:`, "", `  ${address}`, ""]);
    if (!process.stdin.isTTY) return;
    terminal.message(["If the browser is on another machine, paste the address that it ends up at."]);
    pasted = createInterface({ input: process.stdin }).on("line", (line) => {
      if (!deliver(line.trim())) terminal.message(["That is not the answer to this login."]);
    });
  };
  const { clientId, redirect } = flags;
  const clientSecret = host.env.LOADOUT_CLIENT_SECRET || undefined;
  const options = { clientId, clientSecret, redirect, scope: flags.scope?.replaceAll(",", " "), visit };
  const { issuer, scope } = await logIn(host, name, server, options).finally(() => pasted?.close());
  terminal.json({ server: name, issuer, scopes: scope?.split(" ") ?? [], errors: [] });
  terminal.print([oneLine(`Logged in to mcp/${name}${scope ? `, asking for ${scope}` : ""}.`)]);
  return 0;
}

export async function logoutCommand({ host, terminal, flags, args }: Context): Promise<number> {
  const name = nameIn(args);
  const { loggedOut, revoked } = await logOut(host, remoteServer(host, name, flags).url);
  terminal.json({ server: name, loggedOut, revoked, errors: [] });
  const fate = revoked ? "The token is revoked." : "The token is deleted here, but could not be revoked.";
  terminal.print([oneLine(loggedOut ? `Logged out of mcp/${name}. ${fate}` : `There is no login to mcp/${name}.`)]);
  return 0;
}
