import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";

/** Only for when stdin is a terminal. */
export async function ask(question: string, isHidden = false): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const prompt = createInterface({ input: process.stdin, output: isHidden ? nowhere : process.stderr, terminal: true });
  if (isHidden) process.stderr.write(question);
  // Ctrl-C and Ctrl-D count as an empty answer.
  const answer = await prompt.question(question).catch(() => "");
  prompt.close();
  if (isHidden) process.stderr.write("\n");
  return answer;
}
