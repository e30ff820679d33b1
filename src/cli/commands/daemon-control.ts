import { stopDaemon } from "../../server/control.ts";
import type { Context } from "./context.ts";

export async function stopCommand({ host, terminal }: Context): Promise<number> {
  const pid = await stopDaemon(host);
  terminal.json({ stopped: pid !== undefined, pid });
  terminal.print([pid === undefined ? "The daemon was not running." : "Stopped the daemon and its servers."]);
  return 0;
}
