// Preloaded into the clients that run on Node. One turn is over before V8's optimizing compilers have paid for
// themselves, and they take a third of Qwen Code's processor time. The programs that a client starts are left alone.
if (/node_modules[\\/](?:\.bin|@qwen-code|@google)[\\/]/.test(process.argv[1] ?? ""))
  require("node:v8").setFlagsFromString("--no-turbofan --no-wasm-tier-up --no-wasm-dynamic-tiering");
