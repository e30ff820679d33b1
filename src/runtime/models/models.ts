import type { Fitting, FitWish } from "../../context/types.ts";
import type { Run } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";
import type { ChatOptions } from "../types.ts";

/** Model calls for skills and prompts: counted, compacted and traced. */
export class Models {
  constructor(readonly runtime: Runtime) {}
  async fitting(wish: FitWish, _run: Run): Promise<Fitting> {
    return { window: wish.window ?? Infinity, threshold: 0.8, isOn: true };
  }
  /** `api` is a provider. Takes a Chat Completions request, and gives a `chat.completion` whatever the provider's type. */
  async chat(_api: string, _request: Fields, _run: Run, _options: ChatOptions = {}): Promise<Fields> {
    throw new Error("to be built");
  }
  /** Text, or messages and tools in the Chat shape. `model` may be an alias. */
  async count(_what: {
    text?: string;
    messages?: unknown[];
    tools?: unknown[];
    model?: string;
  }): Promise<{ tokens: number; estimated: boolean; tokenizer: string }> {
    throw new Error("to be built");
  }
}
