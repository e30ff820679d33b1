import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { FINDER_ID } from "../../sync/expose/generated.ts";
import { openHubs } from "../../sync/sync.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { groupBy, sumBy } from "../../system/values.ts";
import type { TargetBill } from "../bill/types.ts";
import { Usage } from "../usage/usage.ts";
import { obstacleTo, obstacleToProposal } from "./by-hand.ts";
import { firstSeen } from "./first-seen.ts";
import { dropTools } from "./kinds/drop-tools.ts";
import { turnOff, turnOffTogether } from "./kinds/off.ts";
import { relieveOverflow } from "./kinds/overflow.ts";
import { scopeToProject } from "./kinds/project.ts";
import { ruleToSkill } from "./kinds/rule-skill.ts";
import { serverToSkill } from "./kinds/server-skill.ts";
import { scopeToSubagent } from "./kinds/subagent.ts";
import { onlookers, savingsOf } from "./savings.ts";
import { Setting } from "./setting.ts";
import { type Holding, holdingsByItem, Subject } from "./subject.ts";
import type { Advice, Effect, Proposal } from "./types.ts";

const KINDS = [serverToSkill, dropTools, scopeToProject, scopeToSubagent, ruleToSkill, turnOff];
/** Below this, a change to how a server or a rule works is not worth making. */
const LEAST_TOKENS = 200;
const MOST_SINGLE_OFFS = 20;

export interface AdviceOptions extends Narrowing {
  targets?: string[];
  days?: number;
  /** Items that are to have advice of their own, however small. */
  named?: (item: string) => boolean;
}

export interface Counsel {
  usage: Usage;
  setting: Setting;
  /** The item that wastes most comes first, each with its best advice and then the alternatives. */
  advice: Advice[];
  warnings: Problem[];
}

function proposalsFor(bills: TargetBill[], setting: Setting, { named }: AdviceOptions): Proposal[] {
  const all = setting.subjects.flatMap((subject) => KINDS.flatMap((propose) => propose(subject, setting)));
  const isMovable = (subject: Subject) => obstacleTo(subject, setting) === undefined;
  const isSmall = ({ action, subjects: [subject] }: Proposal) =>
    action === "off" && !subject!.is("mcp") && !named?.(subject!.id);
  const rest = new Set(all.filter(isSmall).slice(MOST_SINGLE_OFFS));
  const movable = [...rest].filter(({ subjects }) => subjects.every(isMovable));
  const together = [...groupBy(movable, ({ doubt }) => doubt === undefined).values()];
  const overflows = bills.some(({ overflow }) => overflow);
  return [
    ...all.filter((proposal) => !rest.has(proposal)),
    ...together.map(turnOffTogether),
    ...(overflows ? relieveOverflow(bills, setting.subjects.filter(isMovable)) : []),
  ];
}

/** A tool that the hub is not synced to keeps its own copy as it is, but not one that it shares. */
function withinReach({ subjects, changes }: Proposal, setting: Setting): Effect[] {
  const byId = new Map(subjects.map((subject) => [subject.id, subject]));
  return changes.map((change) => {
    const { workspace, held, holdings } = byId.get(change.item)!;
    const meant = holdings.filter(({ target }) => change.targets?.includes(target) ?? true);
    const synced = meant.filter(({ target }) => setting.targetsOf(workspace!).includes(target));
    const shares = (one: Holding) => synced.some((other) => other.held.path === one.held.path);
    const targets = meant.filter(shares).map(({ target }) => target);
    const makesSkill = change.to === "skill" || (change.to === "exposure" && change.exposure === "skill");
    return {
      ...change,
      targets,
      spills: makesSkill
        ? {
            held,
            targets: onlookers(
              workspace!,
              synced.map(({ target }) => target),
            ),
          }
        : undefined,
    };
  });
}

function priced(proposal: Proposal, bills: TargetBill[], setting: Setting): Advice[] {
  const { action, group, subjects, isSafe = false } = proposal;
  const byHand = obstacleToProposal(proposal, setting);
  const changes = byHand ? proposal.changes : withinReach(proposal, setting);
  const saves = savingsOf(bills, changes).sort((a, b) => b.tokens - a.tokens);
  const tokens = saves[0]?.tokens ?? 0;
  const isGain = sumBy(saves, (saving) => saving.tokens) > 0 && (action === "off" || tokens >= LEAST_TOKENS);
  // Room in a full list of skills is a gain too, though the descriptions that come back cost tokens.
  if (!isGain && group !== "skills") return [];
  const id = `${action}:${group ?? subjects[0]!.id}`;
  return [{ ...proposal, id, changes, byHand, saves, tokens, isRecommended: isSafe && !byHand }];
}

/** What is safe comes first, then what can be applied, then what is sure, then what saves most. */
const better = (a: Advice, b: Advice) =>
  Number(b.isRecommended) - Number(a.isRecommended) ||
  Number(!b.byHand) - Number(!a.byHand) ||
  Number(!b.doubt) - Number(!a.doubt) ||
  b.tokens - a.tokens;

/** A piece is an alternative to the first one that changes any of the same items. */
function ranked(advice: Advice[]): Advice[] {
  const wastes = new Map(advice.map((piece) => [piece, sumBy(piece.subjects, ({ waste }) => waste)]));
  const firsts = new Map<Subject, Advice>();
  const byFirst = groupBy(advice.toSorted(better), (piece) => {
    const first = firsts.get(piece.subjects.find((subject) => firsts.has(subject))!);
    for (const subject of first ? [] : piece.subjects) firsts.set(subject, piece);
    return first ?? piece;
  });
  return [...byFirst]
    .sort(([a], [b]) => wastes.get(b)! - wastes.get(a)!)
    .flatMap(([best, pieces]) => pieces.map((piece) => (piece === best ? piece : { ...piece, insteadOf: best.id })));
}

/** What could be done about some bills. It writes nothing but a note of the servers that it has seen. */
export async function advise(host: Host, bills: TargetBill[], options: AdviceOptions): Promise<Counsel> {
  const usage = await Usage.read(host, bills, options.days);
  const warnings = [...usage.warnings];
  // The bill has reported the hubs that cannot be read.
  const { workspaces, user } = openHubs(host, locateHubs(host, options), options, []);
  const servers = bills.flatMap(({ inventory }) => inventory.items.filter((held) => held.kind === "mcp"));
  const seen = firstSeen(host, servers, warnings);
  const subjects = holdingsByItem(bills)
    .map((holdings) => new Subject(holdings, workspaces, usage, seen))
    .filter(({ id, held, tokens }) => tokens > 0 && id !== FINDER_ID && !(held.kind === "mcp" && held.isGateway))
    .sort((a, b) => b.tokens - a.tokens);
  const setting = new Setting(host, subjects, user, options.targets !== undefined);
  const advice = proposalsFor(bills, setting, options).flatMap((proposal) => priced(proposal, bills, setting));
  return { usage, setting, advice: ranked(advice), warnings };
}
