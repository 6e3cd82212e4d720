// One entry for both sides. It imports no wasm, no Node module and nothing of Colyseus.

export { HexnapError } from "../errors.js";
export { QuietClient } from "./quiet-client.js";
export { QuietRoom } from "./quiet-room.js";
export type { LinkStats, MoveReason, Payload, Peer, PeerInput } from "../net/types.js";
export type { Place, Position, SendOptions } from "../net/types.js";
export type * from "./types.js";
