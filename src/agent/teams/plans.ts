import type { Hooks } from "../hooks/hooks.ts";
import type { Session } from "../session.ts";
import { LEAD, type Use } from "../types.ts";
import type { Request } from "./post.ts";

/** These change nothing but what the team knows. */
const TALKING = ["send_message", "respond", "todo_write"];

/** Holds one teammate to the approval of its plan. */
export class Plans {
  /** It has sent a plan, and has nothing to do but wait. */
  isWaiting = false;
  readonly #session: Session;
  readonly #name: string;
  readonly #isRequired: boolean;
  #id = "";

  readonly hooks: Hooks = {
    // A plan halts it, until the answer or any other letter comes.
    beforeTurn: async ({ run }) => {
      const { team } = this.#session;
      try {
        while (this.#isPending && team.post.inbox(this.#name).length === 0) {
          if (!this.isWaiting) team.stir();
          this.isWaiting = true;
          await team.pause(run.signal);
        }
      } finally {
        this.isWaiting = false;
      }
    },
    beforeTool: ({ use }) => {
      if ((this.#latest ? this.#latest.status === "approved" : !this.#isRequired) || this.#isHarmless(use))
        return undefined;
      const next = this.#isPending ? "" : ` Send it to ${LEAD} with send_message, as a plan_approval.`;
      return { block: `Your plan is not approved yet.${next}` };
    },
    stop: ({ result }) => {
      if (!this.#isPending) return undefined;
      if (result) this.#session.team.send({ from: this.#name, to: LEAD, text: result });
      return { block: `You wait for the answer to ${this.#id}.` };
    },
  };

  constructor(session: Session, name: string, isRequired: boolean) {
    this.#session = session;
    this.#name = name;
    this.#isRequired = isRequired;
  }

  get #latest(): Request | undefined {
    return this.#session.team.post.requests.get(this.#id);
  }

  get #isPending(): boolean {
    return this.#latest?.status === "pending";
  }

  #isHarmless({ tool, input }: Use): boolean {
    const givesBack = tool.name === "task_update" && input.status === "pending";
    return givesBack || TALKING.includes(tool.name) || tool.isReadOnly?.(input, this.#session) === true;
  }

  /** It takes the place of one that is still pending. */
  submit(plan: string): Request {
    const { post } = this.#session.team;
    if (this.#isPending) post.answer(this.#id, LEAD, false, "a newer plan has taken its place");
    const request = post.request("plan_approval", this.#name, LEAD, plan);
    this.#id = request.id;
    return request;
  }
}
