import type { Usage } from "./message.ts";

/** One request through the proxy or the runtime. It holds no text of the conversation, and no key. */
export interface UsageRecord {
  /** When it ended, in milliseconds since 1970. */
  at: number;
  /** The reply's id as the client got it, which its transcript may hold too. */
  id?: string;
  provider: string;
  /** The origin of its `base_url`, which tells whose prices apply. */
  origin?: string;
  model: string;
  tool?: string;
  /** The folder that the tool works in. */
  project?: string;
  /** The name of the token that asked. The owner's has none. */
  token?: string;
  /** Left out where the provider reported none. */
  usage?: Usage;
  /** Milliseconds until the end, and until the first content. */
  ms: number;
  firstMs?: number;
  /** The kind of failure, or `cancelled`. */
  error?: string;
}
