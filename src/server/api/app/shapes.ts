import { ALL_KINDS } from "../../../hub/items.ts";
import { flag, listOf, oneOf, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";

// What several of the app's routes have in common.

export const scope = oneOf("user", "project");
export const kind = oneOf(...ALL_KINDS);
export const texts = listOf(text);

/** Two texts to show side by side, with their secrets masked. */
export const comparison = shape({ from: text, to: text, before: text, after: text });

export const CHANGE = {
  action: oneOf("create", "update", "delete"),
  path: text,
  item: text,
  targets: texts,
  "command?": text,
};
export const CONFLICT = { path: text, item: text, reason: text, "hint?": text, "isGuard?": flag };

export const changes = listOf(shape(CHANGE));
export const conflicts = listOf(shape(CONFLICT));
export const losses = listOf(shape({ item: text, target: text, field: text, reason: text }));

/** One bad item never stops the rest, so a reply with status 200 may still hold these. */
export const PROBLEMS = { errors: problems, warnings: problems };
