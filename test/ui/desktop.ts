import { execFileSync, spawnSync } from "node:child_process";
import { expect, vi } from "vitest";
import { processTree } from "../../bench/process-memory.mjs";
import { virtualDisplay } from "../../scripts/virtual-display.mjs";
import { until } from "../gateway/support.ts";
import type { Machine } from "../support/machine.ts";

/** What a window manager sends for the close button. There is none here, and xdotool can only destroy a window. */
const ASK_TO_CLOSE = `
import ctypes as c, struct, sys
x = c.CDLL("libX11.so.6")
x.XOpenDisplay.restype = c.c_void_p
display, window = c.c_void_p(x.XOpenDisplay(None)), int(sys.argv[1])
kind, request = (x.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
event = struct.pack("iLiPLLil", 33, 0, 1, 0, window, kind, 32, request).ljust(192, b"\\0")
x.XSendEvent(display, c.c_ulong(window), 0, c.c_long(0), event)
x.XSync(display, 0)`;

export const traysOf = (pid: number): number[] =>
  processTree(pid).flatMap(({ pid: one, args }) => (/\/tray-[\d.]+$/.test(args[0]) ? one : []));

/** A real X server with a tray, and a user's hands and eyes on it. */
export async function openDesktop(m: Machine) {
  const display = await virtualDisplay(m.home);
  const options = { env: { ...m.env, ...display.env }, encoding: "utf8" } as const;
  const xdotool = (words: string) => spawnSync("xdotool", words.split(" "), options).stdout.trim();
  const windows = () => visible("--name ^Loadout$").filter((id) => geometry(id).WIDTH > 400);
  const menus = () => visible("--class ^tray-").filter((id) => geometry(id).HEIGHT > 30);

  /** xdotool gives up when some window vanishes during its search. */
  function visible(query: string): string[] {
    const { stdout, stderr } = spawnSync("xdotool", `search --onlyvisible ${query}`.split(" "), options);
    return stderr.includes("BadWindow") ? visible(query) : stdout.split("\n").filter(Boolean);
  }

  function geometry(id: string): Record<string, number> {
    const pairs = [...xdotool(`getwindowgeometry --shell ${id}`).matchAll(/(\w+)=(\d+)/g)];
    return Object.fromEntries(pairs.map(([, name, value]) => [name, Number(value)]));
  }

  /** How many pixels of an area, such as `24x24+0+0`, have each colour. */
  function colours(area: string): Map<string, number> {
    const args = ["-silent", "-window", "root", "-crop", area, "-depth", "8", "rgb:-"];
    const bytes = execFileSync("import", args, { env: options.env, maxBuffer: Infinity });
    const counts = new Map<string, number>();
    for (const colour of bytes.toString("hex").match(/.{6}/g)!) counts.set(colour, (counts.get(colour) ?? 0) + 1);
    return counts;
  }

  /** The icon may not be in the panel yet, so a click that opens nothing is repeated. */
  const openMenu = () =>
    until(async () => {
      if (menus().length === 0) xdotool("mousemove 12 12 click 1");
      return vi.waitFor(() => (expect(menus()).toHaveLength(1), menus()[0]), { timeout: 2000, interval: 20 });
    });

  return {
    ...display,
    xdotool,
    /** Waits for a window other than `known`, and moves it clear of the tray. */
    place: (x: number, known?: string) =>
      until(() => {
        const [id] = windows().filter((one) => one !== known);
        expect(id, "a window").toBeDefined();
        xdotool(`windowmove ${id} ${x} 40`);
        expect(geometry(id)).toMatchObject({ X: x, Y: 40 });
        return id;
      }),
    colours,
    askToClose: (id: string) => execFileSync("/usr/bin/python3", ["-c", ASK_TO_CLOSE, id], options),

    /** Chooses an entry of the tray's menu by keys, such as `Up` for the last. */
    async choose(keys: string): Promise<void> {
      await openMenu();
      xdotool(`key ${keys} Return`);
      await until(() => expect(menus()).toEqual([]));
    },

    /** Opens a submenu by keys, and clicks the row of this number, from 1, of its `rows`. */
    async click(keys: string, row: number, rows: number): Promise<void> {
      const top = await openMenu();
      xdotool(`key ${keys} Right`);
      await until(() => expect(menus()).toHaveLength(2));
      const submenu = menus().find((id) => id !== top)!;
      const y = Math.round((geometry(submenu).HEIGHT * (row - 0.5)) / rows);
      xdotool(`mousemove --window ${submenu} 30 ${y} mousemove --window ${submenu} 40 ${y} click 1`);
      await until(() => expect(menus()).toEqual([]));
    },
  };
}
