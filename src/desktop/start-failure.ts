import type { Problem } from "../system/errors.ts";

/** Debian's and Ubuntu's package, then Fedora's and Arch's. */
const PACKAGES = {
  window: ["libwebkit2gtk-4.1-0", "webkit2gtk4.1", "webkit2gtk-4.1"],
  tray: ["libayatana-appindicator3-1", "libappindicator-gtk3", "libappindicator-gtk3"],
};

/** Why the window or the tray did not start, from what it printed. */
export function startFailure(part: keyof typeof PACKAGES, output: string): Problem {
  const library = /([\w.+-]+\.so[\d.]*): cannot open shared object/.exec(output)?.[1];
  // Rust puts a panic's message on the line after its place.
  const reason = /panicked at .*\n(.*?)(?:: \w+ \{.*)?$/m.exec(output)?.[1] ?? output.trim().split("\n").at(-1);
  if (!library) return { path: "", message: `the ${part} could not start: ${reason || "it gave no reason"}` };
  const [debian, fedora, arch] = PACKAGES[part];
  return {
    path: "",
    message: `the ${part} could not start, since ${library} is missing`,
    hint: `Install ${debian} on Debian or Ubuntu, ${fedora} on Fedora, or ${arch} on Arch.`,
  };
}

const KEPT_CHARACTERS = 4000;

/** Gives the end of what a stream has said so far. GTK prints much that means nothing to a user. */
export function tailOf(stream: NodeJS.ReadableStream): () => string {
  let tail = "";
  stream.setEncoding("utf8").on("data", (text: string) => (tail = (tail + text).slice(-KEPT_CHARACTERS)));
  return () => tail;
}
