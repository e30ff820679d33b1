import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/root.mjs";
import { isBuilt } from "../../scripts/setup/built.mjs";
import { isInstalled } from "../../scripts/setup/install.mjs";
import { machine } from "../support/machine.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const version = (number: string) => JSON.stringify({ version: number });

test.each([
  "package-lock.json",
  "bench/peers/package-lock.json",
  "bench/gateway/packages/package-lock.json",
  "bench/proxy/packages/package-lock.json",
])("%s names no registry", (path) => {
  expect(read(path)).not.toContain('"resolved"');
});

// A range would never equal the installed version, so every start would install again.
test.each([
  "package.json",
  "test/clients/package.json",
  "bench/peers/package.json",
  "bench/gateway/packages/package.json",
  "bench/proxy/packages/package.json",
])("%s pins exactly", (path) => {
  const { dependencies, devDependencies } = JSON.parse(read(path));
  const pins = Object.values<string>({ ...dependencies, ...devDependencies });
  expect(pins.filter((pin) => !/^\d+\.\d+\.\d+(-[\w.]+)?$/.test(pin))).toEqual([]);
});

test.each([
  ["nothing is amiss", {}, true],
  ["a package has another version", { "node_modules/a/package.json": version("0.9.0") }, false],
  ["a package's own dependency has", { "node_modules/b/package.json": version("0.9.0") }, false],
  ["the last install was cut short", { ".install-unfinished": "" }, false],
])("an install is skipped only when it is up to date: %s", (_, change, expected) => {
  const packages = { "node_modules/b": { version: "2.0.0" }, "node_modules/c": { version: "3.0.0", optional: true } };
  const { project } = machine({
    "package.json": JSON.stringify({ devDependencies: { a: "1.0.0" } }),
    "package-lock.json": JSON.stringify({ packages }),
    "node_modules/a/package.json": version("1.0.0"),
    "node_modules/b/package.json": version("2.0.0"),
    ...change,
  });
  expect(isInstalled(project)).toBe(expected);
});

test("a build is skipped only while it is whole and newer than its inputs", () => {
  const scripts = ["build", "setup/bytecode", "setup/skill-sdk", "vocabularies/extract"].map(
    (name) => `scripts/${name}.mjs`,
  );
  const inputs = ["package.json", "package-lock.json", "tsconfig.json", ...scripts, "src/cli/a.ts"];
  const outputs = ["dist/loadout.cjs", "dist/main.cjs", "dist/THIRD-PARTY-LICENSES.txt"];
  const checkout = machine(Object.fromEntries([...inputs, ...outputs].map((path) => [path, ""])));
  const date = (paths: string[], time: number) => paths.forEach((path) => utimesSync(checkout.path(path), time, time));
  const isBuiltAfter = (change: () => void) => {
    date([...inputs, "src", "src/cli"], 1000);
    date(outputs, 2000);
    change();
    return isBuilt(checkout.project);
  };
  expect(isBuiltAfter(() => {})).toBe(true);
  expect(isBuiltAfter(() => checkout.write({ "src/cli/a.ts": "edited" }))).toBe(false);
  for (const path of scripts) expect(isBuiltAfter(() => checkout.write({ [path]: "edited" }))).toBe(false);
  expect(isBuiltAfter(() => checkout.remove("dist/main.cjs"))).toBe(false);
});
