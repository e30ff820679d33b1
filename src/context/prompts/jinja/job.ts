/** The templates of one prompt, each known by its place in `codes`. */
export interface Bundle {
  /** The same for the same bundle, so that the engine compiles it once. */
  key: string;
  codes: string[];
  /** The template that each name stands for. */
  names: [name: string, template: number][];
  /** Templates that extend another than the one that they name. */
  parents: [child: number, parent: number][];
  keyOrders: string[][];
}

/** What the engine's process is asked. Each layer gets only the values that it `needs`, if that is known. */
export interface Job {
  bundle: Bundle;
  layers: { template: number; needs?: string[] }[];
  /** JSON */
  values: string;
  fuel: number;
  deadlineMs: number;
  mostLetters: number;
}

export interface Remark {
  message: string;
  template?: number;
  line?: number;
}

export type Limit = "steps" | "time" | "memory" | "output";

export type Outcome = { texts: string[]; warnings: Remark[] } | { fault: Remark } | { passed: Limit };
