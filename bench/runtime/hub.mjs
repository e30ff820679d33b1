import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openRuntime } from "loadout";
import { environmentOf, makeSandbox } from "../measure.mjs";

/** Calls `use` with the built library's runtime and its project, in a throwaway home whose hub has these files. */
export async function onHub(files, use) {
  const { root, home, project } = makeSandbox();
  for (const [name, text] of Object.entries(files)) {
    const path = join(home, ".loadout", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  const runtime = openRuntime({ cwd: project, env: { ...environmentOf(home), LOADOUT_KEYCHAIN: "off" } });
  try {
    return await use(runtime, project);
  } finally {
    await runtime.close();
    rmSync(root, { recursive: true, force: true });
  }
}
