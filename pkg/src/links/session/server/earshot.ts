import { checkIndex, checkOptions } from "../../../runtime/check.js";
import type { Scheduler } from "../../scheduler/scheduler.js";
import type { Earshot, Payload, Peer, Place } from "../types.js";
import { plain } from "../wire/payload.js";

/** Sends an urgent event to each of the peers within earshot of a place, and returns those. */
export function sendNear(
  scheduler: Scheduler,
  peerOf: (id: number) => Peer | undefined,
  [place, event, earshot]: [Place, Payload, Earshot],
): Peer[] {
  checkOptions("sendNear options", earshot, {
    radius: "number",
    throughWalls: "boolean?",
    except: "number?",
  });
  const { radius, throughWalls, except } = earshot;
  checkIndex("except", except ?? 0);
  const hearers = Array.from(scheduler.clientsNear(place, radius, { throughWalls }))
    .filter((id) => id !== except)
    .flatMap((id) => peerOf(id) ?? []);
  // A mistake is refused even while nobody is near.
  if (hearers.length === 0) plain(event);
  for (const peer of hearers) peer.send(event, { urgent: true });
  return hearers;
}
