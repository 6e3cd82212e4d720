import type { HexnapError } from "../../runtime/errors.js";
import type { Grant } from "../client/types.js";
import type { Fields } from "../replica/types.js";
import type { ReplicatorOptions } from "../replicator/options.js";

/** Text, bytes, or any other value that JSON can hold. Bytes arrive as a `Uint8Array`. */
export type Payload = string | ArrayBuffer | ArrayBufferView | number | boolean | object | null;

/** A place that a game gives. Other keys are ignored. */
export interface Place {
  x: number;
  y: number;
  z?: number;
  /** Radians from +x toward +y. */
  heading?: number;
}

export interface Position extends Place {
  z: number;
}

export interface SendOptions {
  /** Ends a quiet window instead of waiting for its end. */
  urgent?: boolean;
}

/** Who hears an event that has a place. */
export interface Earshot {
  radius: number;
  /** Whether it is heard without a clear line to the place; true. */
  throughWalls?: boolean;
  /** The id of a player that is not told, such as the one that made the noise. */
  except?: number;
}

/** One call of a client's `input`. */
export interface PeerInput<Input = unknown> {
  data: Input;
  /** How many ticks the client had made before it. It never goes back. */
  tick: number;
  /** About when it was made, on the server's `now` clock, late by one way of the link. */
  timeMs: number;
}

/**
 * The game's movement, as a client runs it. There, an input's `timeMs` counts from the link's
 * start.
 */
export type ClientStep<Input = unknown> = (
  position: Readonly<Position>,
  input: PeerInput<Input>,
) => Place;

/** Running totals. A packet is one socket message, and its bytes are without the socket's framing. */
export interface LinkStats {
  packetsSent: number;
  packetsReceived: number;
  bytesSent: number;
  bytesReceived: number;
  windows: number;
  quietMs: number;
}

/**
 * Why a player's stay ended for good. `refused` is a close with a code of the game's own, and
 * `version` means that the two sides have different releases of hexnap.
 */
export type CloseReason =
  | "closed"
  | "refused"
  | "timeout"
  | "expired"
  | "full"
  | "slow"
  | "flood"
  | "too-large"
  | "malformed"
  | "version";

/** The code and the reason with which the server closed the socket. */
export interface CloseFrame {
  code: number;
  reason: string;
}

/**
 * Why the server put a player somewhere. `moved`: the game moved it. `speed`: it went too far for
 * the time that passed on the server. A move is judged by when it was sent, so a stall, a frozen
 * page or a pause of the server corrects nobody, and standing still saves up only three ticks.
 * `leash`: it left its leash by more than that before it reported. `step`: it is more than
 * `tolerance` from the result of `step`.
 */
export type MoveReason = "moved" | "speed" | "leash" | "step";

/** What the server keeps for one player. */
export interface Peer {
  /** Its id in the scheduler. */
  readonly id: number;
  /** The last position that the server accepted; the origin until `isPlaced`. */
  readonly position: Readonly<Position>;
  /** Whether it has a position. Until then its interest set holds only what is `alwaysRelevant`. */
  readonly isPlaced: boolean;
  /** False for a client that does not use hexnap. */
  readonly hasAdapter: boolean;
  /** False while the server waits for it to reconnect, and after it has left. */
  readonly isConnected: boolean;
  readonly isQuiet: boolean;
  /** Set it to false to keep this one link awake. */
  allowQuiet: boolean;
  /** The upper bound on its round trip that the scheduler is given. */
  readonly roundTripMs: number;
  readonly stats: LinkStats;
  /** Sends an event: in order, exactly once, and held while the link is quiet or down. */
  send(event: Payload, options?: SendOptions): void;
  /**
   * Spawns or teleports the player. Its client gets a `move` event. A move of up to a second at top
   * speed is a shove, as by `moveBy`.
   */
  moveTo(place: Place): void;
  /** Shoves the player. If both sides have a `step`, its inputs in flight go on from there. */
  moveBy(offset: Place): void;
  /** For a client with no adapter: takes a position that it claims, unless that is too fast. */
  walkTo(place: Place): boolean;
  /** Ends its window, and grants no other for `holdMs`. */
  wake(holdMs?: number): void;
  /** Sends what is held, and removes the player. */
  close(): void;
}

/** What the server holds each player to, beside the scheduler's `maxSpeed`. */
export interface SessionOptions<Input = unknown> {
  /** Whether windows are granted; true. */
  allowQuiet?: boolean;
  /** The game's own movement. With it, a position comes from replayed input alone. */
  step?: (position: Readonly<Position>, input: PeerInput<Input>, peer: Peer) => Place;
  /** Keeps each client's `replica` up, with a `Replicator` that has these options. */
  replicate?: ReplicatorOptions<Fields>;
  /**
   * The step to which a moving client rounds the position that it reports, or 0 for none. By
   * default a power of two, within a 32nd of a tick at top speed and `replicate`'s precision.
   */
  precision?: number;
  /** How far a client may be from the result of `step`; a tenth of a tick at top speed. */
  tolerance?: number;
  /** Whether to believe a client's `jumped`, or its start if it is not placed. By default, never. */
  allowJump?: (peer: Peer, to: Readonly<Position>) => boolean;
  /** A slower client stays awake, and counts as this slow to the others; 500. */
  maxRoundTripMs?: number;
  /** Silence outside a window after which a connection is taken for dead; 10,000. */
  timeoutMs?: number;
  /** How long a player without a connection is kept; 15,000. */
  resumeMs?: number;
  /** The largest message or input from a client; 65,536. */
  maxMessageBytes?: number;
  /** The most packets from one client, averaged over five seconds; 200. */
  maxPacketsPerSecond?: number;
  /**
   * The most bytes from one client, averaged over five seconds; 131,072. Each message or input
   * counts as 64 bytes more.
   */
  maxBytesPerSecond?: number;
  /**
   * A player with more bytes of unacknowledged events than this is removed; 8,388,608. One event
   * that is larger throws `limit-exceeded`.
   */
  maxQueuedBytes?: number;
  /**
   * A steady clock in milliseconds; `performance.now`. Pass the same clock to the server's `tick`.
   */
  now?: () => number;
}

export interface LinkEvents<State = unknown, Message = unknown> {
  /** The server has taken this client in, for the first time or after a `drop`. */
  open: [info: { id: number; resumed: boolean }];
  state: [state: State];
  message: [message: Message];
  /** The server has put the player here. The game must do the same. */
  move: [position: Position, reason: MoveReason];
  /** A window has opened. */
  quiet: [grant: Grant];
  /** A packet was sent or received. An energy model needs these times. */
  packet: [direction: "sent" | "received", bytes: number];
  /** The connection is lost, and a new one is being tried. */
  drop: [];
  /** The end: nothing more is sent or received. There is a frame if the server closed the socket. */
  close: [reason: CloseReason, frame?: CloseFrame];
  /** A listener or `now` failed. Without a listener for this, the error is logged. */
  error: [error: HexnapError];
}
