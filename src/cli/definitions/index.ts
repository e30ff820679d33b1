import { access } from "./access.ts";
import { agents } from "./agents.ts";
import { checking } from "./checking.ts";
import { costing } from "./costing.ts";
import { counting } from "./counting.ts";
import type { Definition } from "./definition.ts";
import { desktop } from "./desktop.ts";
import { exporting } from "./exporting.ts";
import { exposing } from "./exposing.ts";
import { finding } from "./finding.ts";
import { logins } from "./logins.ts";
import { providers } from "./providers.ts";
import { running } from "./running.ts";
import { serving } from "./serving.ts";
import { sharing } from "./sharing.ts";
import { sources } from "./sources.ts";
import { switching } from "./switching.ts";
import { syncing } from "./syncing.ts";

/** One that adds to another's command comes after it. */
export const DEFINITIONS: Definition[] = [
  syncing,
  desktop,
  sources,
  sharing,
  finding,
  costing,
  counting,
  checking,
  exporting,
  serving,
  access,
  logins,
  exposing,
  running,
  agents,
  providers,
  switching,
];
