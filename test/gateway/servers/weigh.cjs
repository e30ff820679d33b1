// Loaded into the daemon. On SIGUSR2 it prints how many MB it holds on to.
process.on("SIGUSR2", () => {
  global.gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log(((heapUsed + external) / 2 ** 20).toFixed(1));
});
