// A subprocess skill that does what its input says. In `params`, a number under `text` or `value` is that many bytes.
import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const send = (fields) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`);
const filled = (key, value) => (/^(?:text|value)$/.test(key) && typeof value === "number" ? "x".repeat(value) : value);

for (let line; !(line = await lines.next()).done;) {
  const {
    id,
    params: { input, config },
  } = JSON.parse(line.value);
  const { method, params, repeat = method ? 1 : 0, rows = 0, width = 100 } = { ...config, ...input };
  let answer = { result: Array.from({ length: rows }, (_, row) => ({ row, text: "x".repeat(width) })) };
  for (let turn = 0; turn < repeat && !answer.error; turn++) {
    send({ id: "asked", method, params: { key: `k${turn}`, ...JSON.parse(JSON.stringify(params), filled) } });
    answer = JSON.parse((await lines.next()).value);
  }
  send({ ...answer, id });
}
