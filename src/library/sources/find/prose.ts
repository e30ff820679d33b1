import { posix } from "node:path";
import { proseItem } from "../../../hub/defined.ts";
import { isSafeName, type ProseKind, slug } from "../../../hub/items.ts";
import type { ToolNames } from "../../../hub/tool-rows.ts";
import { writePage } from "../../../system/edit/frontmatter.ts";
import { LoadoutError } from "../../../system/errors.ts";
import { defined, nonEmpty } from "../../../system/values.ts";
import { DIALECTS } from "../../../targets/dialects/index.ts";
import { markdown } from "../../../targets/dialects/syntax.ts";
import { textContent } from "../content.ts";
import { factsIn } from "../header.ts";
import { parentOf, type SourceTree } from "../tree.ts";
import { CONTEXT_FILE, formAs, kindFolder, namedPath } from "./forms.ts";
import { isPlainName, type Offer } from "./offer.ts";
import { pluginAt } from "./plugins.ts";

const ENDING = /(?:\.(?:instructions|agent|chatmode|prompt))?\.(?:md|mdc|toml)$/i;

/** A command's folders are part of what the user types to call it. */
function nameFrom(tree: SourceTree, kind: ProseKind, path: string): string {
  const file = posix.basename(path);
  if (file.startsWith(".") || CONTEXT_FILE.test(path))
    return slug(tree.nameOf(parentOf(path).replace(/\/?\.\w+$/, "")));
  const folder = kindFolder(namedPath(tree, path));
  const name = (kind === "command" && folder?.kind === kind ? folder.rest : file).replace(ENDING, "");
  return isSafeName(kind, name) ? name : slug(name);
}

export function proseOffer(tree: SourceTree, kind: ProseKind, path: string, tools: ToolNames): Offer {
  const { dialect: dialectName, tool = "" } = formAs(tree, kind, path);
  const dialect = dialectName === undefined ? undefined : DIALECTS[dialectName];
  const source = tree.text(path);
  const page = (dialect?.syntax ?? markdown).read(source);
  const facts = factsIn(page.fields);
  const name = kind === "agent" && facts.name && isPlainName(facts.name) ? facts.name : nameFrom(tree, kind, path);
  let text = source;
  if (dialect && source.trim() !== "") {
    const { fields, own, body } = dialect.parse(page, name);
    text = writePage({ fields: defined({ ...fields, overrides: nonEmpty(own) && { [tool]: own } }), body });
  }
  const item = proseItem(kind, name, path, text, tools);
  if (!item) throw new LoadoutError("invalid", "the file is empty");
  const plugin = pluginAt(tree, path);
  return {
    kind,
    name,
    path,
    description: item.description || facts.description,
    version: facts.version ?? plugin?.version,
    plugins: plugin ? [plugin.name] : [],
    read: () => textContent(text),
  };
}
