// Steady load on one daemon's gateway and model proxy, while servers, providers and clients misbehave.
import { setTimeout as sleep } from "node:timers/promises";
import { printTable } from "../print.mjs";
import { numbersFrom, picker } from "./chance.mjs";
import { Home } from "./home.mjs";
import { gatewayClients } from "./soak/gateway-clients.mjs";
import { modelClient } from "./soak/model-clients.mjs";
import { Tally } from "./soak/tally.mjs";
import { setUpHub } from "./soak/upstreams.mjs";
import { Watch, WEIGHING } from "./soak/watch.mjs";

const { scale, seed } = JSON.parse(process.argv[2]);
const SECONDS = 600 * scale;
/** In a shorter run the daemon is still warming up when its growth would be measured. */
const SHORTEST_FOR_FLATNESS = 200;

const home = new Home();
const tally = new Tally();
try {
  await setUpHub(home, picker(numbersFrom(seed)), tally);
  await home.startDaemon({ nodeFlags: WEIGHING });
  const watch = new Watch(home);
  const end = Date.now() + SECONDS * 1000;
  const clients = [...gatewayClients(home, tally), modelClient(home, tally)];
  // A step does not wait for the one before, so an upstream that hangs does not lighten the load.
  const keepUp = async ({ step, perSecond, close }, index) => {
    const pick = picker(numbersFrom(seed * 1000 + index + 1));
    const running = new Set();
    while (Date.now() < end) {
      const ended = step(pick).catch((error) => tally.breach("a client could not go on", error.message));
      running.add(ended);
      void ended.then(() => running.delete(ended));
      await sleep(Math.min(end - Date.now(), (pick.below(1000) + 500) / perSecond));
    }
    await Promise.all(running);
    await close?.();
  };
  await Promise.all([...clients.map(keepUp), watch.during(SECONDS)]);
  const checks = [
    ...tally.checks(),
    ...(SECONDS >= SHORTEST_FOR_FLATNESS ? watch.flatness() : []),
    ...(await watch.stop()),
  ];

  tally.print(SECONDS);
  watch.print();
  const rows = checks.map(({ name, measured, allowed, holds }) => [
    name,
    measured,
    allowed,
    holds ? "holds" : "BROKEN",
  ]);
  printTable(`Soak of ${SECONDS} s, seed ${seed}`, ["Guarantee", "Measured", "Allowed", "Verdict"], rows);
  if (SECONDS < SHORTEST_FOR_FLATNESS)
    console.log(`\nGrowth is judged only in a run of ${SHORTEST_FOR_FLATNESS} s or more.`);
  if (checks.some(({ holds }) => !holds)) process.exitCode = 1;
} finally {
  await home.close();
}
