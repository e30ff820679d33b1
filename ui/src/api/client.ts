import type { InferOutput } from "valibot";
import type { TypedRoute } from "../../../src/server/api/routes.ts";
import type { TypeOf } from "../../../src/server/api/schema.ts";
import type { ErrorJson } from "../../../src/system/run-errors.ts";
import { connection, project, token } from "./access.ts";

// Only types come from the daemon's source, so a route that changes fails the app's type check.

type Routes = { [R in TypedRoute as `${R["method"]} ${R["path"]}`]: R };

/** Such as `GET /api/items`. */
export type Operation = keyof Routes;
export type Reading = Extract<Operation, `GET ${string}`>;
export type Reply<O extends Operation> = TypeOf<Routes[O]["reply"]>;
export type Body<O extends Operation> = InferOutput<NonNullable<Routes[O]["body"]>>;
export type Query<O extends Operation> = InferOutput<NonNullable<Routes[O]["query"]>>;
export type Scope = "user" | "project";

type Part<Key extends string, T> = [T] extends [undefined]
  ? unknown
  : object extends T
    ? Partial<Record<Key, T>>
    : Record<Key, T>;

export type Input<O extends Operation> = Part<"body", Body<O>> &
  Part<"query", Query<O>> &
  (O extends `${string}{${string}` ? { name: string } : unknown) & { scope?: Scope; project?: string };

interface AnyInput {
  name?: string;
  query?: Record<string, string | number | boolean | string[] | undefined>;
  body?: unknown;
  scope?: Scope;
  project?: string;
}

export class ApiError extends Error {
  /** 0 where the daemon was not reached. */
  readonly status: number;
  readonly details: Partial<ErrorJson>;
  /** A failed run still has its `trace_id`. */
  readonly traceId: string | undefined;

  constructor(status: number, { error = {}, trace_id }: { error?: Partial<ErrorJson>; trace_id?: string }) {
    super(error.message ?? `HTTP ${status}`);
    this.status = status;
    this.details = error;
    this.traceId = trace_id;
  }
}

function addressOf(path: string, input: AnyInput): string {
  const { name = "", query, scope, project: folder } = { project: project.get(), ...input };
  const pairs = Object.entries<unknown>({ ...query, scope, project: folder }).flatMap(([key, value]) =>
    [value ?? []].flat().map((one) => [key, typeof one === "string" ? one : JSON.stringify(one)]),
  );
  return `${path.replace(/\{\w+\}/, () => encodeURIComponent(name))}?${new URLSearchParams(pairs).toString()}`;
}

/** The response, if it is a success. */
export async function open<O extends Operation>(operation: O, input: Input<O>, signal?: AbortSignal) {
  const [method, path = ""] = operation.split(" ");
  const { body } = input as AnyInput;
  const response = await fetch(addressOf(path, input as AnyInput), {
    method,
    signal,
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    ...(body !== undefined && { body: JSON.stringify(body) }),
  }).catch((error: unknown) => {
    throw signal?.aborted ? error : new ApiError(0, {});
  });
  if (response.status === 401) connection.set("locked");
  if (!response.ok) throw new ApiError(response.status, (await response.json().catch(() => ({}))) as object);
  return response;
}

export const request = async <O extends Operation>(operation: O, input: Input<O>, signal?: AbortSignal) =>
  (await (await open(operation, input, signal)).json()) as Reply<O>;
