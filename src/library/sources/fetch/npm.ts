import { execFile } from "node:child_process";
import { promisify } from "node:util";
import semver from "semver";
import { LoadoutError } from "../../../system/errors.ts";
import type { Host } from "../../../system/host.ts";
import { SOURCE_LIMITS } from "../limits.ts";

const PACKAGE = /^(?:@\w[\w.-]*\/)?\w[\w.-]*$/;

/** Asks the user's npm, which knows their registry, where a package's archive is. Nothing is installed. */
export async function npmArchive(host: Host, name: string, version = "latest"): Promise<string> {
  // Any other form could name a repository or a folder, which npm would build.
  if (!PACKAGE.test(name) || !(semver.validRange(version) || /^[a-z][\w-]*$/i.test(version)))
    throw new LoadoutError("invalid", `refused: ${name}@${version} is not a package and a version`);
  const options = { cwd: host.home, env: host.env, timeout: SOURCE_LIMITS.searchSeconds * 1000 };
  const args = ["view", "--json", "--no-update-notifier", "--", `${name}@${version}`, "dist.tarball"];
  const answer = await promisify(execFile)("npm", args, options).then(
    ({ stdout }) => stdout,
    () => "",
  );
  // A range gives a list, with the highest version last.
  const address = answer.match(/https?:\/\/[^\s"]+/g)?.at(-1);
  if (address) return address;
  throw new LoadoutError("unresolved", `npm could not say where ${name}@${version} is`, {
    hint: `Run \`npm pack ${name}\`, and add the .tgz file that it gives.`,
  });
}
