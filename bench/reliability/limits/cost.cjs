// Loaded with --require. The peak is not `maxRSS`, which starts at the size of the process that started this one.
const { readFileSync, writeSync } = require("node:fs");

process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  writeSync(2, `\ncpu-us ${user + system}\n${/^VmHWM:.*/m.exec(readFileSync("/proc/self/status", "utf8"))}\n`);
});
