import type { Outcome } from "../runtime/outcome.ts";
import { errorFrom } from "../runtime/sdk/host/failures.ts";
import { LoadoutError } from "../system/errors.ts";
import { errorJson, type ErrorType } from "../system/run-errors.ts";

/** Only the exported classes reach a program, whatever was thrown inside. */
export function asExported(error: unknown, type?: ErrorType): unknown {
  if (!(error instanceof LoadoutError)) return error;
  const json = errorJson(error);
  return errorFrom({ ...json, type: type ?? json.type });
}

export async function withExportedErrors<T>(work: () => Promise<T>, type?: ErrorType): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw asExported(error, type);
  }
}

export function valueOrThrow<T>({ value, error, ...account }: Outcome<T>, { signal }: { signal?: AbortSignal }) {
  if (!error) return { ...value, ...account };
  signal?.throwIfAborted();
  throw errorFrom({ ...error, data: { ...error.data, trace_id: account.trace_id, warnings: account.warnings } });
}
