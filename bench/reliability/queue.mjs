// Queued runs over real daemons, workers and Redis: under kills, and on one worker against three.
import { underKills } from "./queue/kills.mjs";
import { oneAgainstThree } from "./queue/speed.mjs";

const options = JSON.parse(process.argv[2]);
const broken = [...(await underKills(options)), ...(await oneAgainstThree(options))];
for (const what of broken) console.log(`BROKEN: ${what}`);
process.exit(broken.length > 0 ? 1 : 0);
