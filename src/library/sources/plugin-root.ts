import { join } from "node:path";
import type { KeyedKind } from "../../hub/items.ts";
import type { Site } from "../../hub/locate.ts";
import { mapStrings } from "../../hub/references.ts";
import { type Host, shortenHome } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { type Fields, isFields } from "../../system/values.ts";
import { pathFrom } from "./address.ts";

export const PLUGINS_FOLDER = "plugins";
export const PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT";

const MENTION = /\$\{CLAUDE_PLUGIN_ROOT(?::-[^{}]*)?\}|\$CLAUDE_PLUGIN_ROOT\b/g;

export const usesPluginRoot = (data: Fields | undefined) => JSON.stringify(data ?? {}).search(MENTION) >= 0;

/** The quote that a shell line is inside of at its end. */
function openQuote(line: string): '"' | "'" | "" {
  const rest = /^(?:[^"'\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*(["']?)/s.exec(line)?.[1];
  return rest === '"' || rest === "'" ? rest : "";
}

/**
 * Only Claude Code sets `${CLAUDE_PLUGIN_ROOT}`, and only for a plugin of its own. This points a server or a hook at
 * the hub's copy of the plugin, in words that name no machine. With `isPassed` its scripts get the variable too.
 */
export function withPluginRoot(
  host: Host,
  site: Site,
  kind: KeyedKind,
  data: Fields,
  name: string,
  isPassed: boolean,
): Fields {
  const folder = join(site.dir, PLUGINS_FOLDER, name);
  const short = site.root ? `./${pathFrom(host.platform, site.root, folder)}` : shortenHome(host, folder);
  if (kind === "mcp") {
    const env =
      isPassed && data.command
        ? { env: { ...(isFields(data.env) && data.env), [PLUGIN_ROOT]: `\${${PLUGIN_ROOT}}` } }
        : {};
    // `~` is filled in only at the start of a string.
    return mapStrings({ ...data, ...env }, (text) =>
      text.replace(MENTION, (_mention, at: number) => (at === 0 ? short : short.replace(/^~/, () => "${HOME}"))),
    );
  }
  const [, start = "", rest = short] = /^([.~])(\/.*)$/.exec(short) ?? [];
  const base = { ".": "${CLAUDE_PROJECT_DIR:-.}", "~": "$HOME" }[start] ?? "";
  const command = String(data.command);
  const isPlain = shellWord(rest) === rest;
  const setting = isPassed || !isPlain ? `export ${PLUGIN_ROOT}=${base && `"${base}"`}${shellWord(rest)}; ` : "";
  // The folder's path may have a space in it.
  const baseAt = (at: number) =>
    base && { '"': base, "'": `'"${base}"'`, "": `"${base}"` }[openQuote(command.slice(0, at))];
  const pointed = command.replace(MENTION, (_mention, at: number) => baseAt(at) + rest);
  return { ...data, command: setting + (isPlain ? pointed : command) };
}
