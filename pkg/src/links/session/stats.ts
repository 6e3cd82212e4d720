import type { Wire } from "./server/burst-sender.js";
import type { LinkStats } from "./types.js";
import { sizeOf } from "./wire/payload.js";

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

/** Wraps a wire so that what it sends is counted in `stats`. */
export function countedWire(wire: Wire, stats: LinkStats): Wire {
  return {
    send(data) {
      stats.packetsSent++;
      stats.bytesSent += sizeOf(data);
      wire.send(data);
    },
    get backlogBytes() {
      return wire.backlogBytes;
    },
  };
}
