import { shellWords } from "../../system/shell-words.ts";
import type { Fields } from "../../system/values.ts";
import { matchesStars } from "../exposure.ts";
import type { Server } from "../servers.ts";

const ADDRESS = /^([a-z][a-z\d+.-]*):\/\/([^/?#\\]*)([^?#]*)/i;
/** Variables and tools' own keys that make an allowed command line run, fetch or reach something else. */
const STEERING_VARIABLE =
  /^(?:PATH|NODE_OPTIONS|NODE_PATH|BASH_ENV|PYTHON(?:PATH|HOME)|(?:LD|DYLD|NPM_CONFIG)_.*|(?:UV|PIP)_.*(?:INDEX|LINKS).*)$/i;
const STEERING_KEY = /^(?:command|cmd|args|env|envs|environment|env_?file)$|ur[il]$/i;

/** `*` stays within one step, and a last step of `**` stands for any further ones. */
export function matchesSteps(pattern: string[], steps: string[], matches = matchesStars): boolean {
  const isOpen = pattern.at(-1) === "**";
  const fixed = isOpen ? pattern.slice(0, -1) : pattern;
  const fits = isOpen ? steps.length >= fixed.length : steps.length === fixed.length;
  return fits && fixed.every((step, at) => matches(step, steps[at]!));
}

/** To npx, `pkg@github:other/thing` and `pkg@other/thing` are other packages, so a star does not pass `/` or `:`. */
function matchesWord(pattern: string, word: string): boolean {
  if (pattern === word || pattern === "*") return true;
  // What a reference will stand for is not known.
  if (word.includes("${")) return false;
  if (ADDRESS.test(pattern)) return matchesAddress(pattern, word);
  const [wanted, steps] = [pattern, word].map((text) => text.split(/([/:\\])/)) as [string[], string[]];
  return (
    !/(?:^|[/@:=\\])\.\.?(?:$|[/\\])|\.(?:tgz|tar|gz|whl)$/i.test(word.replace(/^\.\//, "")) &&
    matchesSteps(wanted, steps)
  );
}

/** The address is compared as a client would read it. A pattern without a path stands for all of its host. */
function matchesAddress(pattern: string, address: string): boolean {
  const [, scheme = "", host = "", path = ""] = ADDRESS.exec(pattern) ?? [];
  const beforeQuery = address.split(/[?#]/)[0]!;
  const url = URL.parse(address);
  if (beforeQuery.includes("${") || !url) return beforeQuery === pattern;
  const stepsOf = (text: string) => text.split("/").filter(Boolean);
  const usualPort = url.protocol === "https:" ? "443" : "80";
  const [, name = "", port = usualPort] = /^(.*?)(?::([\d*]+))?$/.exec(host.toLowerCase())!;
  return (
    url.protocol === `${scheme.toLowerCase()}:` &&
    matchesStars(name, url.hostname) &&
    matchesStars(port, url.port || usualPort) &&
    !/%2f|%5c/i.test(url.pathname) &&
    matchesSteps(path ? stepsOf(path) : ["**"], stepsOf(url.pathname))
  );
}

/** A single word is a server's name, in any letter case, and allows whatever goes by it. */
export const isNamedIn = (patterns: string[], id: string) =>
  patterns.some((pattern) => {
    const name = /^(?:mcp\/)?([^\s/:\\]+)$/i.exec(pattern)?.[1];
    return name !== undefined && matchesStars(`mcp/${name}`.toLowerCase(), id.toLowerCase());
  });

/** By what a server runs or connects to. */
export function isServerAllowed(patterns: string[], { command = "", args = [], url }: Server): boolean {
  return patterns.some((pattern) =>
    url === undefined
      ? matchesSteps(shellWords(pattern).words, [command, ...args], matchesWord)
      : ADDRESS.test(pattern) && matchesAddress(pattern, url),
  );
}

export function steeringKey({ env = {} }: Server, overrides: Record<string, Fields>): string | undefined {
  const variables = Object.keys(env).flatMap((name) => (STEERING_VARIABLE.test(name) ? `env.${name}` : []));
  const keys = Object.entries(overrides).flatMap(([tool, own]) =>
    Object.keys(own).flatMap((key) => (STEERING_KEY.test(key) ? `overrides.${tool}.${key}` : [])),
  );
  return variables[0] ?? keys[0];
}
