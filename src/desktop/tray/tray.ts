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

export interface TrayOwner {
  open(screen?: string): Promise<void>;
  quit(): void;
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
  /** Clicks are carried out one after another, and a switch that has begun is finished. */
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
    clearTimeout(this.#timer);
    // Two that ask for the lock at once both lose, so they must not keep in step.
    this.#timer = setTimeout(() => this.#look(), LOOK_MS * (1 + Math.random() / 4));
    const lock = join(desktopFolder(this.#host), "tray");
    this.#release ??= attempt([], lock, () => tryLock(lock).release);
    if (!this.#release) return;
    const errors: Problem[] = [];
    const roster = attempt(errors, "", this.#liveRoster);
    if (roster && roster === this.#roster) return;
    this.#roster = roster;
    this.#choices = roster ? trayChoices(this.#host, roster) : { ...NO_CHOICES, errors };
    this.#draw();
  }

  #draw(): void {
    const menu = menuOf(wordsFor(this.#host), this.#choices, this.#outcome, this.#clicks);
    if (this.#helper?.update(menu)) return;
    void this.#helper?.end();
    this.#helper = startHelper(this.#host, menu, (problem) => {
      this.#owner.onProblems({ warnings: [problem] });
      void this.end();
      this.#owner.onLost();
    });
  }

  /** What `run` gives or throws takes the place of the problems on the menu. */
  #act(run: (host: Host, narrowing: Narrowing) => Promise<Outcome | void>): void {
    const failed = (error: unknown): Outcome => ({ errors: [toProblem(error, "")] });
    const settled = async () => {
      const outcome = await run(this.#host, this.#narrowing).catch(failed);
      if (!outcome) return;
      const { conflicts, errors, warnings } = outcome;
      this.#outcome = { conflicts, errors, warnings };
      this.#owner.onProblems(this.#outcome);
      this.#roster = undefined;
      this.#look();
    };
    this.#work = this.#work.then(settled);
  }

  readonly #clicks: Clicks = {
    open: (screen) => this.#act(() => this.#owner.open(screen)),
    quit: () => this.#owner.quit(),
    review: (screen) => this.#act(() => this.#owner.open(screen).then(() => ({}))),
    useModel: (name) =>
      this.#act(async (host, narrowing) => {
        const run = name === OWN_PROVIDER ? resetting(host, narrowing) : usingModel(host, narrowing, { default: name });
        return switchModel(host, run, wakeProxy);
      }),
    useProfiles: (names) =>
      this.#act(async (host, narrowing) => {
        const used = await switchProfiles(host, narrowing, names, wakeProxy);
        if (used.errors.length > 0) return used;
        const synced = await sync(host, narrowing);
        return { ...synced, warnings: [...used.warnings, ...synced.warnings] };
      }),
  };
}
