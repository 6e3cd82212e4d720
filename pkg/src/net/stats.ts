import type { LinkStats } from "./types.js";

export function noStats(): LinkStats {
  return {
    packetsSent: 0,
    packetsReceived: 0,
    bytesSent: 0,
    bytesReceived: 0,
    windows: 0,
    quietMs: 0,
  };
}

export function addStats(total: LinkStats, more: LinkStats): LinkStats {
  for (const key of Object.keys(total) as (keyof LinkStats)[]) total[key] += more[key];
  return total;
}
