import { join } from "node:path";
import { LoadoutError } from "../../system/errors.ts";
import { cached } from "../../system/values.ts";
import { Journal } from "../store/journal.ts";
import type { RunFolder } from "../store/run-folder.ts";

export type RequestType = "shutdown" | "plan_approval";

export interface Letter {
  from: string;
  to: string;
  text: string;
  /** It can wait until its reader has a turn anyway. */
  isQuiet?: boolean;
  /** The request that it asks, which is not delivered once that is settled. */
  request?: string;
  /** It answers a letter, and wants no answer itself. */
  isReply?: boolean;
}

export interface Request {
  id: string;
  type: RequestType;
  from: string;
  to: string;
  status: "pending" | "approved" | "rejected";
  /** What was said with the answer. */
  answer?: string;
}

type Entry = { letter: Letter } | { read: string } | { request: Request } | { joined: string } | { left: string };

/** A team's inboxes and requests, kept in the run's folder. */
export class Post {
  readonly requests = new Map<string, Request>();
  /** Those who have joined and not left. */
  readonly present = new Set<string>();
  readonly #inboxes = new Map<string, Letter[]>();
  readonly #journal: Journal<Entry>;

  constructor(folder: RunFolder) {
    this.#journal = new Journal(join(folder.path, "team.jsonl"));
    for (const entry of this.#journal.read()) this.#apply(entry);
  }

  #apply(entry: Entry): void {
    if ("letter" in entry) cached(this.#inboxes, entry.letter.to, () => []).push(entry.letter);
    else if ("read" in entry) this.#inboxes.delete(entry.read);
    else if ("request" in entry) this.requests.set(entry.request.id, entry.request);
    else if ("joined" in entry) this.present.add(entry.joined);
    else this.present.delete(entry.left);
  }

  record(...entries: Entry[]): void {
    this.#journal.add(entries);
    for (const entry of entries) this.#apply(entry);
  }

  inbox(name: string): Letter[] {
    const letters = this.#inboxes.get(name) ?? [];
    return letters.filter(({ request }) => request === undefined || this.requests.get(request)?.status === "pending");
  }

  pending = () => [...this.requests.values()].filter(({ status }) => status === "pending");

  /** Empties an inbox. */
  take(name: string): Letter[] {
    const letters = this.inbox(name);
    if (letters.length > 0) this.record({ read: name });
    return letters;
  }

  request(type: RequestType, from: string, to: string, said: string): Request {
    const request: Request = { id: `req-${this.requests.size + 1}`, type, from, to, status: "pending" };
    const text = `${type} request ${request.id}. Answer it with respond.\n${said}`.trimEnd();
    this.record({ request }, { letter: { from, to, text, request: request.id } });
    return request;
  }

  /** Only the one who was asked can answer, and only once. */
  answer(id: string, by: string, isApproved: boolean, answer?: string): Request {
    const asked = this.requests.get(id);
    if (asked?.to !== by) throw new LoadoutError("not-found", `you have no request ${id}`);
    if (asked.status !== "pending") throw new LoadoutError("invalid", `${id} is ${asked.status} already`);
    const request: Request = { ...asked, status: isApproved ? "approved" : "rejected", answer };
    this.record({ request });
    return request;
  }

  leave(name: string): void {
    const unanswered = this.pending().filter(({ from, to }) => from === name || to === name);
    this.record(
      ...unanswered.map((one) => ({ request: { ...one, status: "rejected" as const, answer: `${name} has left` } })),
      { left: name },
    );
  }
}

export const outcomeOf = ({ type, id, status, answer }: Request) =>
  `${type} request ${id} is ${status}${answer ? `: ${answer}` : "."}`;

export const asText = (letters: Letter[]) => letters.map(({ from, text }) => `From ${from}: ${text}`).join("\n\n");
