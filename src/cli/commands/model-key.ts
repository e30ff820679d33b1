import { wakeProxy } from "../../server/control.ts";
import { followProxy } from "../../sync/switching/following.ts";
import { keyFor, withoutSwitchValues } from "../../sync/switching/key.ts";
import { lastingToken, proxyTokenFor } from "../../system/daemon-token.ts";
import { LoadoutError } from "../../system/errors.ts";
import { withVariables } from "../../system/host.ts";
import { IN_EXEC } from "../../targets/switching/switchable.ts";
import type { Context } from "./context.ts";

type KeyContext = Context<{ url?: string }>;

/** Its code makes the command exit with 2, with which a hook holds back the prompt. */
const moved = (origin: string, isFollowed: boolean) =>
  new LoadoutError("usage", `Loadout's proxy has moved to ${origin}`, {
    hint: isFollowed ? "Start the tool again." : "Run `loadout sync`, and start the tool again.",
  });

async function wake({ host, flags: { url = "", config } }: KeyContext): Promise<void> {
  const { origin } = await wakeProxy(withVariables(withoutSwitchValues(host, url), { LOADOUT_HOME: config }));
  if (origin !== url) throw moved(origin, (await followProxy(host, config)).length === 0);
}

export async function wakeCommand(context: KeyContext): Promise<number> {
  if (!context.host.env[IN_EXEC]) await wake(context);
  return 0;
}

export async function keyCommand(context: KeyContext): Promise<number> {
  const { host, flags, args } = context;
  const [name] = args;
  if (name === undefined) await wake(context);
  const { url = "" } = flags;
  const key = name === undefined ? proxyTokenFor(lastingToken(host), url) : keyFor(host, flags, name, url);
  process.stdout.write(`${key}\n`);
  return 0;
}
