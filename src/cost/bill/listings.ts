import { connectionOf } from "../../hub/servers.ts";
import type { Listed, McpTool, Source } from "../../mcp/types.ts";
import type { Host } from "../../system/host.ts";
import { canonical, groupBy, unique } from "../../system/values.ts";
import { askServer, inTurns, recallServer } from "./ask.ts";
import type { Unlisted } from "./read/servers.ts";
import type { BillOptions, HeldServer } from "./types.ts";

const NOTICE_MS = 3000;

/** The same server under any name, in any tool. */
const identityOf = ({ server, root, isTrusted }: Source) => canonical([connectionOf(server), root, isTrusted]);

/** A tool about roots, sampling or elicitation is usually offered only to a client that has the capability. */
const dependsOnClient = ({ listing }: Listed) =>
  listing?.tools.some(({ name }) => /roots|sampling|elicit/i.test(name)) ?? false;

const withTextOnly = (tool: McpTool) =>
  typeof tool.description === "string" ? tool : { ...tool, description: undefined };

/** `asked` is the name under which the server was started, which may be another tool's for it. */
function filledIn({ held, keeps }: Unlisted, { listing, problem }: Listed, asked: string): HeldServer {
  const unknown = problem && { ...problem, message: problem.message.replace(`mcp/${asked}`, () => held.id) };
  return listing
    ? { ...held, listing, tools: listing.tools.filter(({ name }) => keeps(name)).map(withTextOnly) }
    : { ...held, unknown };
}

/** Asks each distinct server once, a few at a time. One whose list depends on the client is asked as each client. */
export async function withListings(
  host: Host,
  servers: Unlisted[],
  { refresh, isFromCache, onWait }: BillOptions,
): Promise<Map<Unlisted, HeldServer>> {
  const filled = new Map<Unlisted, HeldServer>();
  const ask = isFromCache ? recallServer : askServer;
  const askable = servers.filter(({ source }) => source);
  const unanswered = () => unique(askable.flatMap((server) => (filled.has(server) ? [] : server.held.id)));
  const notice = setTimeout(() => onWait?.(unanswered()), NOTICE_MS).unref();
  await inTurns([...groupBy(askable, ({ source }) => identityOf(source!)).values()], async (users) => {
    const source = users[0]!.source!;
    const usual = await ask(host, source, { refresh });
    for (const alike of groupBy(users, ({ capabilities }) => canonical(capabilities)).values()) {
      const { capabilities } = alike[0]!;
      const listed =
        capabilities && dependsOnClient(usual) ? await ask(host, source, { refresh, capabilities }) : usual;
      for (const server of alike) filled.set(server, filledIn(server, listed, source.name));
    }
  });
  clearTimeout(notice);
  return filled;
}
