import { spawn } from "node:child_process";
import { once } from "node:events";

/** An X server in memory, with a tray in its top left corner. `env` is what a program needs to show there. */
export async function virtualDisplay(home) {
  const base = { HOME: home, PATH: process.env.PATH };
  // It names its display when it is ready.
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"], {
    env: base,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const failed = once(server, "exit").then(([code]) => Promise.reject(new Error(`Xvfb ended with ${code}`)));
  const [number] = await Promise.race([once(server.stdout, "data"), failed]);
  // With no address, GTK would start a session bus that outlives its program.
  const env = { DISPLAY: `:${String(number).trim()}`, DBUS_SESSION_BUS_ADDRESS: "disabled:", NO_AT_BRIDGE: "1" };
  const place = "--edge top --align left --widthtype pixel --width 96 --height 24".split(" ");
  const panel = spawn("trayer", place, { env: { ...base, ...env }, stdio: "ignore" });
  const ended = Promise.allSettled([failed, once(panel, "exit")]);
  return {
    env,
    async close() {
      for (const child of [panel, server]) child.kill();
      await ended;
    },
  };
}
