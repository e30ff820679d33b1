import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { CLI, type Machine } from "./machine.ts";

/** Runs on a terminal, and types each answer once its question has appeared. */
export function converse(m: Machine, args: string, answers: [question: string, keys: string][]) {
  const command = `stty cols 120 rows 40; '${process.execPath}' '${CLI}' ${args}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: m.project, env: m.env });
  let screen = "";
  child.stdout.on("data", (chunk) => {
    screen += stripVTControlCharacters(String(chunk));
    if (answers[0] && screen.includes(answers[0][0])) child.stdin.write(answers.shift()![1]);
  });
  return new Promise<{ code: number | null; screen: string }>((done) =>
    child.on("close", (code) => done({ code, screen })),
  );
}
