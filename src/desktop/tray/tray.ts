import { join } from "node:path";
import type { Narrowing } from "../../hub/locate.ts";
import { OWN_PROVIDER } from "../../hub/model-choice.ts";
import { switchModel } from "../../library/providers/switch.ts";
import { switchProfiles } from "../../library/switches/use.ts";
import { liveRoster } from "../../models/live-roster.ts";
import type { ModelRoster } from "../../models/roster.ts";
import { wakeProxy } from "../../server/control.ts";
import { resetting, usingModel } from "../../sync/switching/choose.ts";
import { sync } from "../../sync/sync.ts";
import { attempt, type Problem, toProblem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { tryLock } from "../../system/lock.ts";
import { desktopFolder } from "../places.ts";
import { type TrayChoices, trayChoices } from "./choices.ts";
import { type Helper, startHelper } from "./helper.ts";
import { type Clicks, menuOf, type Outcome } from "./menu.ts";
import { wordsFor } from "./words.ts";

const LOOK_MS = 1000;
const NO_CHOICES: TrayChoices = { models: [], withoutModel: [], profiles: [], profilesInUse: [], errors: [] };

export interface TrayOwner extends Pick<Clicks, "open" | "quit"> {
  onProblems(problems: Outcome): void;
  /** The tray could not start, or has gone. */
  onLost(): void;
}

/** The one tray of this state folder. While another `loadout ui` has it, this one waits for its turn. */
export class Tray {
  readonly #host: Host;
  readonly #narrowing: Narrowing;
  readonly #owner: TrayOwner;
  readonly #liveRoster: () => ModelRoster;
  #timer?: NodeJS.Timeout;
  #release?: () => void;
  #helper?: Helper;
  #roster?: ModelRoster;
  #choices = NO_CHOICES;
  #outcome: Outcome = {};
  #isEnded = false;
  /** Switches run one after another, and one that has begun is finished. */
  #work: Promise<unknown> = Promise.resolve();

  constructor(host: Host, narrowing: Narrowing, owner: TrayOwner) {
    this.#host = host;
    this.#narrowing = narrowing;
    this.#owner = owner;
    this.#liveRoster = liveRoster(host, narrowing);
  }

  get isShown(): boolean {
    return this.#helper !== undefined && !this.#isEnded;
  }

  start(): void {
    if (!this.#timer) this.#look();
  }

  async end(): Promise<void> {
    this.#isEnded = true;
    clearTimeout(this.#timer);
    await Promise.all([this.#work, this.#helper?.end()]);
    this.#release?.();
  }

  #look(): void {
    if (this.#isEnded) return;
    // Two that ask for the lock at once both lose, so they must not keep in step.
    this.#timer = setTimeout(() => this.#look(), LOOK_MS * (1 + Math.random() / 4));
    const lock = join(desktopFolder(this.#host), "tray");
    this.#release ??= attempt([], lock, () => tryLock(lock).release);
    if (this.#release) this.#draw();
  }

  #draw(): void {
    if (this.#isEnded) return;
    const errors: Problem[] = [];
    const roster = attempt(errors, "", this.#liveRoster);
    if (!roster) this.#choices = { ...NO_CHOICES, errors };
    else if (roster !== this.#roster) this.#choices = trayChoices(this.#host, roster);
    this.#roster = roster;
    const menu = menuOf(wordsFor(this.#host), this.#choices, this.#outcome, this.#clicks);
    if (this.#helper?.update(menu)) return;
    void this.#helper?.end();
    this.#helper = startHelper(this.#host, menu, (problem) => {
      this.#owner.onProblems({ warnings: [problem] });
      void this.end();
      this.#owner.onLost();
    });
  }

  #switch(run: (host: Host, narrowing: Narrowing) => Promise<Outcome>): void {
    const settled = async () => {
      const { conflicts, errors, warnings } = await run(this.#host, this.#narrowing).catch(
        (error: unknown): Outcome => ({ errors: [toProblem(error, "")] }),
      );
      this.#outcome = { conflicts, errors, warnings };
      this.#owner.onProblems(this.#outcome);
      this.#draw();
    };
    this.#work = this.#work.then(settled);
  }

  readonly #clicks: Clicks = {
    open: (screen) => this.#owner.open(screen),
    quit: () => this.#owner.quit(),
    review: (screen) => {
      this.#outcome = {};
      this.#owner.open(screen);
    },
    useModel: (name) =>
      this.#switch(async (host, narrowing) => {
        const run = name === OWN_PROVIDER ? resetting(host, narrowing) : usingModel(host, narrowing, { default: name });
        return switchModel(host, run, wakeProxy);
      }),
    useProfiles: (names) =>
      this.#switch(async (host, narrowing) => {
        const used = await switchProfiles(host, narrowing, names, wakeProxy);
        if (used.errors.length > 0) return used;
        const synced = await sync(host, narrowing);
        return { ...synced, warnings: [...used.warnings, ...synced.warnings] };
      }),
  };
}
