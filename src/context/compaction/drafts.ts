import { type Count, Counter } from "../../models/counting/counter.ts";
import type { Message } from "../../models/message.ts";
import { isRunError } from "../../system/run-errors.ts";
import type { Fields } from "../../system/values.ts";
import type { Fitting, Template } from "../types.ts";
import { MOST_MEASURED } from "./shrinker.ts";

export interface Draft extends Count {
  messages: Message[];
}

/** Renders a template with some of its values changed, and counts the result. */
export class Drafts {
  readonly counter: Counter;
  readonly #template: Template;
  readonly #window: number;

  constructor(template: Template, { model, window }: Fitting) {
    this.counter = new Counter(model);
    this.#template = template;
    this.#window = window;
  }

  /** Its tokens are exact at least up to `most`. */
  async of(changed: Fields, most = this.#window): Promise<Draft> {
    const { values, tools } = this.#template;
    const messages = await this.#template.render({ ...values, ...changed });
    return { messages, ...(await this.counter.conversation({ messages, tools }, Math.max(most, MOST_MEASURED))) };
  }

  /** None where the template needs something that was cut away, such as the 500th row. */
  tried(changed: Fields): Promise<Draft | undefined> {
    return this.of(changed).catch((error: unknown) => {
      if (isRunError(error, "TemplateError") || isRunError(error, "MissingParameterError")) return undefined;
      throw error;
    });
  }
}
