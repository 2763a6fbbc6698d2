import type { Options } from "../options.js";

export interface Metric {
  label: string;
  better: "higher" | "lower";
}

/** One round's value of each metric. */
export type Sample<Key extends string = string> = Record<Key, number>;

export interface Contender<Key extends string = string> {
  name: string;
  isPeer: boolean;
  measure: () => Promise<Sample<Key>>;
  tearDown?: () => Promise<void>;
}

export interface Scenario<Key extends string = string> {
  description: string;
  metrics: Record<Key, Metric>;
  /** One measurement takes so long that there is a single round. */
  isLong?: boolean;
  setUp(options: Options): Promise<Contender<Key>[]>;
}
