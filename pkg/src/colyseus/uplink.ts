import { ITEM_BYTES } from "../net/frames.js";
import { isAwaited } from "./frames.js";
import type { SdkRoomLike } from "./types.js";

const MAX_HELD_BYTES = 65_536;

/** Makes what the game sends through the SDK in a window wait for the next update. */
export function holdUplink(connection: SdkRoomLike["connection"], isQuiet: () => boolean): void {
  const send = connection.send.bind(connection);
  const held: Uint8Array[] = [];
  let heldBytes = 0;
  connection.send = (frame) => {
    if (isQuiet() && !isAwaited(frame) && heldBytes + frame.length < MAX_HELD_BYTES) {
      // The SDK reuses its buffer.
      held.push(new Uint8Array(frame));
      heldBytes += frame.length + ITEM_BYTES;
      return;
    }
    heldBytes = 0;
    for (const earlier of held.splice(0)) send(earlier);
    send(frame);
  };
  const sendUnreliable = connection.sendUnreliable.bind(connection);
  connection.sendUnreliable = (frame) =>
    isQuiet() ? connection.send(frame) : sendUnreliable(frame);
}
