import { realHost, tolerateClosedPipe } from "./process.ts";
import { run } from "./program.ts";

export function main(script: string): void {
  const host = realHost(script);
  if (!host) {
    process.stderr.write("error the working folder is gone\n");
    process.exitCode = 1;
    return;
  }
  [process.stdout, process.stderr].forEach(tolerateClosedPipe);
  void run(host, process.argv.slice(2)).then((code) => (process.exitCode = code));
}
