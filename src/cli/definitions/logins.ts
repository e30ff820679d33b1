import { commandNamed, type Definition } from "./definition.ts";

export const logins: Definition = {
  define(program, runs) {
    const mcp = commandNamed(program, "mcp");
    mcp
      .command("login <name>")
      .description("log in to a remote server with OAuth")
      .option("--no-browser", "only print the address")
      .option("--scope <scopes>", "also ask for these scopes")
      .option("--client-id <id>", "an application that you registered; its secret comes from $LOADOUT_CLIENT_SECRET")
      .option("--redirect <url>", "that application's redirect address, on this machine")
      .action(runs(async () => (await import("../commands/login.ts")).loginCommand));
    mcp
      .command("logout <name>")
      .description("forget the login to a remote server")
      .action(runs(async () => (await import("../commands/login.ts")).logoutCommand));
  },
};
