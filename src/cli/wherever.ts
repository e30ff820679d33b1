import type { Operation, OutcomeOf, RequestOf } from "../runtime/operations.ts";
import { offer } from "../server/client.ts";
import type { Context } from "./commands/context.ts";
import { withOwnRuntime } from "./own-runtime.ts";

/** A running daemon has the warm servers and the shared rate limits. Without one, this starts none. */
export async function operateWherever<O extends Operation>(context: Context, operation: O, request: RequestOf<O>) {
  const accepted = await offer(context.host, { ask: "runtime", operation, request }, context.flags);
  if (accepted) return (await accepted.result) as OutcomeOf<O>;
  const { operate } = await import("../runtime/operations.ts");
  return withOwnRuntime(context, (runtime) => operate(runtime, operation, request));
}
