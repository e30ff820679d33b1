import type { Exposure } from "../../hub/exposure.ts";
import type { Change, Held } from "../bill/types.ts";
import type { HubEdit } from "./hub-edit.ts";
import type { Subject } from "./subject.ts";

export type Action = "skill" | "drop-tools" | "project" | "subagent" | "off" | "search";

export type Effect = Change & {
  /** Where it holds, if not in every target. */
  targets?: string[];
  /** Targets that lack the item, and will see the skill that it becomes in another tool's folder. */
  spills?: { held: Held; targets: string[] };
};

/** One thing that could be done, before it is known what it saves. */
export interface Proposal {
  action: Action;
  /** Stands for its subjects in its id, where it has several. */
  group?: string;
  /** What it is about. All are in one hub. */
  subjects: Subject[];
  /** Other items that it edits. */
  touches?: Subject[];
  summary: string;
  reason: string;
  /** What will be different afterwards. */
  caution?: string;
  /** Why the history behind it is too thin to be sure. It is then applied only if the user picks it. */
  doubt?: string;
  /** It takes no capability away, and changes nothing that the model is always told. */
  isSafe?: boolean;
  /** Not even `--all` applies it. */
  isOnlyByName?: boolean;
  /** Where it saves, if not in every folder. */
  where?: string;
  /** Why `optimize` cannot do it, and what the user can do. */
  byHand?: string;
  /** The tools of a server that it drops. */
  tools?: string[];
  /** The skill that a rule becomes. */
  becomes?: string;
  /** The projects that keep a server. */
  projects?: string[];
  changes: Effect[];
  /** Which of a server's exposures it ends in, where that changes. */
  exposure?: Exposure;
  /** Of several subjects, `isKept` says which could be adopted. */
  edit(hub: HubEdit, isKept: (subject: Subject) => boolean): void;
}

export interface Saving {
  target: string;
  /** On every request. Below zero where it costs more. */
  tokens: number;
}

export interface Advice extends Proposal {
  /** `ACTION:KIND/NAME` */
  id: string;
  saves: Saving[];
  /** The most that it saves in one target. */
  tokens: number;
  isRecommended: boolean;
  /** The id of the better advice for the same item. */
  insteadOf?: string;
}
