import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { iconIco, iconPng } from "../icon.ts";
import { binaryPaths } from "../places.ts";
import { startFailure, tailOf } from "../start-failure.ts";

// systray2's program is spoken to directly, in lines of JSON. Its JavaScript would run `./traybin/*` from the working
// folder if a project had such a file.

export interface Entry {
  title: string;
  checked?: boolean;
  /** One with neither of these is greyed out. */
  click?: () => void;
  entries?: Entry[];
}

export interface Menu {
  entries: Entry[];
  hasAlert: boolean;
}

export const SEPARATOR: Entry = { title: "<SEPARATOR>" };

export interface Helper {
  /** False if the menu has another shape, since the program can change its entries but not add or remove one. */
  update(menu: Menu): boolean;
  end(): Promise<void>;
}

const ICON_SIZE = 64;
const END_MS = 2000;

const flat = (entries: Entry[]): Entry[] => entries.flatMap((entry) => [entry, ...flat(entry.entries ?? [])]);
const shapeOf = ({ entries, hasAlert }: Menu) => [hasAlert, ...entries.map((entry) => entry.entries?.length)].join();

/** On Linux the program draws no check mark. On Windows an ampersand would mark a shortcut key. */
function titleOf({ platform }: Host, { title, checked }: Entry): string {
  if (platform === "linux" && checked !== undefined) return `${checked ? "●" : "○"}  ${title}`;
  return platform === "win32" ? title.replaceAll("&", "&&") : title;
}

export function startHelper(host: Host, first: Menu, onFailure: (problem: Problem) => void): Helper {
  let [menu, isReady, isEnding] = [first, false, false];
  // It leaves when its input ends, also after a kill of this process. A Ctrl-C would have it leave its icon's file behind.
  const detached = host.platform !== "win32";
  const child = spawn(binaryPaths(host).tray, [], { env: host.env, detached, windowsHide: true });
  const printed = tailOf(child.stderr);
  child.stdin.on("error", () => {});
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);

  const itemOf = (entry: Entry): object => ({
    __id: flat(menu.entries).indexOf(entry) + 1,
    title: titleOf(host, entry),
    checked: entry.checked === true,
    enabled: Boolean(entry.click ?? entry.entries),
    items: entry.entries?.map(itemOf),
  });

  createInterface({ input: child.stdout }).on("line", (line) => {
    if (!line.startsWith("{")) return;
    const { type, __id: id = 0 } = JSON.parse(line) as { type: string; __id?: number };
    if (type === "clicked") flat(menu.entries)[id - 1]?.click?.();
    if (type !== "ready") return;
    isReady = true;
    const icon = (host.platform === "win32" ? iconIco : iconPng)(ICON_SIZE, menu.hasAlert).toString("base64");
    send({ icon, title: "", tooltip: "Loadout", items: menu.entries.map(itemOf) });
  });

  let unstarted: string | undefined;
  child.on("error", (error) => (unstarted = error.message));
  const ended = new Promise<void>((end) =>
    child.on("close", () => {
      const stopped = { path: "", message: "the tray's program has ended" };
      if (!isEnding) onFailure(isReady ? stopped : startFailure("tray", unstarted ?? printed()));
      end();
    }),
  );

  return {
    update(next) {
      if (shapeOf(next) !== shapeOf(menu)) return false;
      const items = () => flat(menu.entries).map((entry) => ({ ...itemOf(entry), items: undefined }));
      const before = new Set(items().map((item) => JSON.stringify(item)));
      menu = next;
      const changed = items().filter((item) => isReady && !before.has(JSON.stringify(item)));
      for (const item of changed) send({ type: "update-item", seq_id: -1, item });
      return true;
    },
    end() {
      isEnding = true;
      child.stdin.end();
      setTimeout(() => child.kill("SIGKILL"), END_MS).unref();
      return ended;
    },
  };
}
