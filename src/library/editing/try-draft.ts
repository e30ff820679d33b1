import { narrowedTo, type Narrowing } from "../../hub/locate.ts";
import { withDraft } from "../../system/draft.ts";
import { errorCode } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import type { Finding } from "../lint/finding.ts";
import { lint } from "../lint/lint.ts";
import { deliveriesOf, type Delivery } from "./deliveries.ts";
import { HubFile, siteToEdit } from "./hub-file.ts";

export interface Draft {
  /** From the hub's root. */
  file: string;
  text: string;
  /** The item that the file belongs to. Without one the whole hub is checked. */
  item?: string;
}

function lintFor(host: Host, hubs: Narrowing, item: string | undefined) {
  try {
    return lint(host, { ...hubs, items: item === undefined ? undefined : [item] });
  } catch (error) {
    // The draft has renamed the item, or taken it out.
    if (errorCode(error) !== "usage" || item === undefined) throw error;
    return lint(host, hubs);
  }
}

/** What `lint` would say, and what each tool would get, were this text saved. It writes nothing. */
export function tryDraft(
  host: Host,
  hubs: Narrowing,
  { file: name, text, item }: Draft,
): { findings: Finding[]; deliveries: Delivery[] } {
  const site = siteToEdit(host, hubs);
  const file = new HubFile(host, site, name);
  const only = narrowedTo(site.scope, hubs);
  return withDraft(file.real, Buffer.from(file.fromEditor(text)), () => {
    const { findings, plans } = lintFor(host, only, item);
    return file.withoutTokens({
      findings: findings.filter(
        (finding) => finding.path === file.path || (item !== undefined && finding.item === item),
      ),
      deliveries: item === undefined ? [] : plans.flatMap((plan) => deliveriesOf(plan, item)),
    });
  });
}
