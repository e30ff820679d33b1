import { basename } from "node:path";
import { OWN_PROVIDER } from "../../hub/model-choice.ts";
import type { SyncReport } from "../../sync/sync.ts";
import type { Problem } from "../../system/errors.ts";
import { clip } from "../../system/text.ts";
import type { TrayChoices } from "./choices.ts";
import { type Entry, type Menu, SEPARATOR } from "./helper.ts";
import type { Words } from "./words.ts";

export type Outcome = Partial<Pick<SyncReport, "conflicts" | "errors" | "warnings">>;

export interface Clicks {
  open(screen?: string): void;
  /** Opens the app where the last switch's problems can be settled, and takes them off the menu. */
  review(screen?: string): void;
  useModel(name: string): void;
  useProfiles(names: string[]): void;
  quit(): void;
}

const MOST_NOTICES = 3;
const LONGEST_TITLE = 100;

const short = (text: string) => clip(text.replace(/[\s\p{Cc}]+/gu, " "), LONGEST_TITLE);

const located = ({ path, message }: Problem) => (path ? `${basename(path)}: ${message}` : message);

function notices(words: Words, { conflicts = [], errors = [], warnings = [] }: Outcome, clicks: Clicks): Entry[] {
  const notice = (text: string, screen?: string) => ({ title: short(text), click: () => clicks.review(screen) });
  const all = [
    ...errors.map((problem) => notice(words.error(located(problem)))),
    ...conflicts.map(({ item, reason }) => notice(words.conflict(`${item}: ${reason}`), "sync")),
    ...warnings.map((problem) => notice(words.warning(located(problem)))),
  ].filter(({ title }, at, list) => list.findIndex((other) => other.title === title) === at);
  if (all.length === 0) return [];
  const more = all.length > MOST_NOTICES ? [notice(words.more(all.length - MOST_NOTICES), "sync")] : [];
  return [...all.slice(0, MOST_NOTICES), ...more, { ...SEPARATOR }];
}

/** `outcome` is that of the last switch. */
export function menuOf(words: Words, choices: TrayChoices, outcome: Outcome, clicks: Clicks): Menu {
  const { models, withoutModel, profiles, profilesInUse } = choices;
  const problems = { ...outcome, errors: [...(outcome.errors ?? []), ...choices.errors] };
  const model = (name: string, title = short(name)): Entry => {
    const checked = name === choices.model;
    // Choosing it again would drop its tiers, and the tools' own choices.
    return { title, checked, click: () => checked || clicks.useModel(name) };
  };
  const providerEntries = [
    model(OWN_PROVIDER, words.ownProviders),
    ...models.map((name) => model(name)),
    ...withoutModel.map((name) => ({ title: short(words.noModel(name)), click: () => clicks.open("providers") })),
  ];
  const profileEntries = [
    { title: words.noProfile, checked: profilesInUse.length === 0, click: () => clicks.useProfiles([]) },
    ...profiles.map((name) => ({
      title: short(name),
      checked: profilesInUse.includes(name),
      click: () => clicks.useProfiles([name]),
    })),
  ];
  const entries = [
    ...notices(words, problems, clicks),
    { title: words.open, click: () => clicks.open() },
    { title: words.provider, entries: providerEntries },
    profiles.length > 0 ? { title: words.profile, entries: profileEntries } : { title: words.profile },
    { ...SEPARATOR },
    { title: words.quit, click: () => clicks.quit() },
  ];
  return { entries, hasAlert: problems.errors.length + (problems.conflicts?.length ?? 0) > 0 };
}
