import { ADOPT } from "./adopt.ts";
import { CHARACTERS } from "./characters.ts";
import { COST } from "./cost.ts";
import { FILES } from "./files.ts";
import { HUB } from "./hub.ts";
import { LINT } from "./lint.ts";
import { LOSSES } from "./losses.ts";
import { MODELS } from "./models.ts";
import { PHRASES } from "./phrases.ts";
import { REVIEW } from "./review.ts";
import { RUNS } from "./runs.ts";
import { SERVERS } from "./servers.ts";
import { SOURCES } from "./sources.ts";
import { SYNC } from "./sync.ts";
import { type Catalogue, translator } from "./translator.ts";

const SUBJECTS: Catalogue[] = [
  ADOPT,
  CHARACTERS,
  COST,
  FILES,
  HUB,
  LINT,
  LOSSES,
  MODELS,
  PHRASES,
  RUNS,
  SERVERS,
  SOURCES,
  SYNC,
];

export const CATALOGUES = [...SUBJECTS, REVIEW];

export const message = translator(Object.fromEntries(SUBJECTS.flatMap((one) => Object.entries(one))));

/** Apart from the rest, so that no other template can reword a command that the user is about to approve. */
export const review = translator({ ...REVIEW, ...CHARACTERS });
