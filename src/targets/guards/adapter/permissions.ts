/** The adapter's part that tests a call against the hub's denies and asks. */
export const PERMISSION_CHECKS = String.raw`
const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>\x60'"\\])+|[<>]+&?|&>+|[;&|()\x60\n]/gs;
const WRAPPER = /^(?:[{!]|if|then|elif|else|do|while|until|time|timeout|nice|nohup|stdbuf|env|command|exec|sudo|xargs)$/;
const SHELL = /^(?:(?:ba|da|z)?sh|eval)$/;
const READER = /^(?:\.|source|cat|tac|bat|head|tail|less|more|nl|[ef]?grep|rg|sed|awk|cut|sort|diff|cp|jq|base64|xxd|od|strings)$/;
const unquoted = (word) => word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, (_, ...parts) => parts[0] ?? parts[1] ?? parts[2]);
const isWhole = (source, text) => new RegExp("^(?:" + source + ")$", "s").test(text);

/** Each simple command of a shell line, and the files that it plainly reads or writes. */
function readShell(line, found = { commands: [], Read: [], Write: [] }, depth = 0) {
  const commands = [[]];
  let redirection;
  for (const [word] of line.replaceAll("\\\n", "").replace(/(?<=\s)\d(?=[<>])/g, "").matchAll(WORD)) {
    if (/^&?[<>]/.test(word)) redirection = word;
    else if (/^[;&|()\x60\n]$/.test(word)) commands.push([]);
    else if (redirection) found[redirection.includes(">") ? "Write" : "Read"].push(unquoted(word));
    else commands.at(-1).push(word);
    if (redirection !== word) redirection = undefined;
    const inner = word.includes('"') && /(?:\$\(|\x60)(.*)/s.exec(word)?.[1];
    if (inner && depth < 5) readShell(inner, found, depth + 1);
  }
  for (const typed of commands) {
    while (/^\w+=/.test(typed[0] ?? "")) typed.shift();
    const words = typed.map(unquoted);
    // A wrapper's own options are not known, so the command may start at any of the next words.
    for (let at = 0; at < Math.min(words.length, WRAPPER.test(words[0]) ? 12 : 1); at += 1) {
      const [program, rest] = [basename(words[at]), words.slice(at + 1)];
      found.commands.push(typed.slice(at).join(" "), words.slice(at).join(" "), [program, ...rest].join(" "));
      if (READER.test(program)) found.Read = found.Read.concat(rest);
      if (SHELL.test(program) && depth < 5) readShell(rest.filter((word) => !/^-\w*c$/.test(word)).join(" "), found, depth + 1);
    }
  }
  return found;
}

function withReal(path) {
  try {
    return [path, realpathSync(path)];
  } catch {
    return [path];
  }
}

function coversPath({ from, path: source }, path, payload) {
  const project = projectOf(payload);
  const starts = { root: ["/"], home: [homedir()], project: [project], here: [project, payload.cwd] }[from];
  const spellings = withReal(absolute(payload.cwd, path.replace(/^\$(?:HOME|\{HOME\})/, "~")));
  const below = starts.flatMap(withReal).flatMap((start) => spellings.map((one) => relative(start, one).replaceAll(sep, "/")));
  return below.some((one) => (source.startsWith("\\.\\./") || !/^\.\.(?:\/|$)/.test(one)) && isWhole(source, one));
}

function covers(check, { name, input, shell }, payload) {
  if (check.path && shell) {
    const paths = ["Read", "Write"].flatMap((use) => (isWhole(check.tool, use) ? shell[use] : []));
    return paths.some((path) => coversPath(check, path, payload));
  }
  if (!isWhole(check.tool, name)) return false;
  if (check.command) return [input.command, ...shell.commands].some((one) => isWhole(check.command, one));
  if (check.host) return URL.canParse(input.url) && isWhole(check.host, new URL(input.url).hostname.replace(/\.$/, ""));
  if (!check.path) return true;
  const paths = [input.file_path, input.notebook_path, input.path, input.paths].flat();
  return paths.some((path) => typeof path === "string" && coversPath(check, path, payload));
}

const readChecks = () => JSON.parse(readFileSync(join(HERE, CHECKS_FILE), "utf8"));

function checkPermissions(payload) {
  const checks = readChecks();
  const hints = [...checks.deny, ...checks.ask].map(({ rule }) => rule).join(" ");
  const calls = callsOf(payload, hints);
  for (const call of calls) if (call.name === "Bash") call.shell = readShell(String(call.input.command));
  const [deny, ask] = [checks.deny, checks.ask].map((list) => list.find((check) => calls.some((call) => covers(check, call, payload))));
  if (deny) return { block: "Denied by the permission rule " + deny.rule + "." };
  return ask ? { ask: "The permission rule " + ask.rule + " needs the user's approval." } : {};
}
`;
