// What the page uses of the benchmark's mission, which is plain JavaScript.

declare module "*/benches/lib/mission.js" {
  import type { StreamPolicy } from "hexnap";

  export const PATIENCE_MS: number;

  export interface Mission {
    levelBytes: number;
  }

  export interface Run {
    visits: { isHit: boolean; waitMs: number }[];
    bytesBySecond: number[];
    deliveredBytes: number;
    /** Of the importance in view along the walk, the share that had come. */
    presentShare: number;
  }

  export function makeMission(seed: number): Mission;

  export function play(
    mission: Mission,
    options: {
      policy: StreamPolicy;
      kbitPerSecond: number[];
      budget: number;
      marksNeeds?: boolean;
    },
  ): Promise<Run>;
}
