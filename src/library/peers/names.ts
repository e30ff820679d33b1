import { squashed } from "../../system/text.ts";

export const PEER_NAMES = ["rulesync", "ruler", "skills", "cc-switch"] as const;
export type PeerName = (typeof PEER_NAMES)[number];

/** Apart from the readers, so that adopting from a tool does not load them. */
export const peerNamed = (typed: string) => PEER_NAMES.find((name) => squashed(name) === squashed(typed));
