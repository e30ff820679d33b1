import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Machine } from "../support/machine.ts";

/** One bash in the machine's project, which keeps its variables, its folder and its jobs from command to command. */
export class Shell {
  readonly #root: string;
  readonly #bash;
  readonly #codes;
  #count = 0;

  constructor(m: Machine) {
    this.#root = m.root;
    this.#bash = spawn("bash", ["-o", "pipefail"], { cwd: m.project, env: m.env, stdio: ["pipe", "pipe", "inherit"] });
    this.#codes = createInterface({ input: this.#bash.stdout })[Symbol.asyncIterator]();
  }

  /** `output` is stdout and stderr together. */
  async run(command: string, input = ""): Promise<{ code: number; output: string }> {
    const file = join(this.#root, `command-${++this.#count}`);
    writeFileSync(`${file}.in`, input);
    this.#bash.stdin.write(`{ ${command}\n} <'${file}.in' >'${file}.out' 2>&1; echo $?\n`);
    const { value } = await this.#codes.next();
    return { code: Number(value), output: readFileSync(`${file}.out`, "utf8") };
  }

  async close(): Promise<void> {
    this.#bash.stdin.end("kill $(jobs -p) 2>/dev/null; wait\n");
    if (this.#bash.exitCode === null) await once(this.#bash, "exit");
  }
}
