// Colyseus's classes appear as shapes: hexnap imports nothing from it, not even types.

import type { HexnapError } from "../../runtime/errors.js";
import type {
  ClientStep,
  LinkEvents,
  MoveReason,
  PeerInput,
  Place,
  Position,
  SessionOptions,
} from "../session/types.js";

/** An instance of a schema that is in the room's state, or with `replicate` any object. */
export interface Entity {
  x: number;
  y: number;
  z?: number;
  /**
   * In radians. It is read and written only with `replicate`, since a schema may have its own
   * units.
   */
  heading?: number;
}

/** What is used of a `StateView`. */
export interface ViewLike {
  add(entity: never): unknown;
  remove(entity: never): unknown;
  has(entity: never): boolean;
}

/** What is used of a `Client` of `@colyseus/core`. */
export interface ClientLike {
  readonly sessionId: string;
  readonly state: number;
  readonly readyState?: number;
  readonly ref: object;
  view?: ViewLike;
  raw(frame: Uint8Array, options?: never, done?: (error?: Error) => void): void;
  enqueueRaw(frame: Uint8Array): void;
  leave(code?: number, reason?: string): void;
}

/** What is used of a `Room` of `@colyseus/core`. */
export interface RoomLike {
  readonly state: unknown;
  readonly patchRate: number | null;
  broadcastPatch(): boolean;
  onBeforePatch?: (state: never) => unknown;
  onReconnect?(client: never): unknown;
}

/** What is used of a `Room` of `@colyseus/sdk`. */
export interface SdkRoomLike {
  readonly connection: {
    readonly isOpen: boolean;
    readonly events: { onmessage?: ((event: { data: Uint8Array }) => unknown) | null };
    send(frame: Uint8Array): void;
    sendUnreliable(frame: Uint8Array): void;
    close(code?: number, reason?: string): void;
  };
  readonly clock?: { sample?(serverMs: number, roundTripMs: number): void };
  request(type: string, payload: Uint8Array): Promise<unknown>;
  onDrop(callback: () => void): unknown;
  onReconnect(callback: () => void): unknown;
  onLeave(callback: (code: number, reason?: string) => void): unknown;
  leave(): unknown;
}

export interface QuietRoomOptions<Input = unknown, Client = ClientLike> extends Omit<
  SessionOptions<Input>,
  "step" | "allowJump" | "resumeMs"
> {
  /**
   * The `StateView` class of `@colyseus/schema`. Without it, only views that the game made are
   * filled.
   */
  StateView?: new () => ViewLike;
  /** The game's own movement. With it, a position comes from replayed input alone. */
  step?: (position: Readonly<Position>, input: PeerInput<Input>, client: Client) => Place;
  /** Whether to believe a client that says it has `jumped`. By default none is believed. */
  allowJump?: (client: Client, to: Readonly<Position>) => boolean;
}

export interface QuietRoomEvents<Input = unknown, Message = unknown, Client = ClientLike> {
  input: [client: Client, input: PeerInput<Input>];
  /** A `QuietClient` has sent a message. */
  message: [client: Client, data: Message];
  /** A move was refused, and the client is being put back. */
  correct: [client: Client, reason: MoveReason];
  /** One of the game's callbacks failed. Without a listener for this, the error is logged. */
  error: [error: HexnapError];
}

export interface QuietClientOptions<Input = unknown> {
  /** The server's own `step`. With it, each input moves the link's `position` at once. */
  step?: ClientStep<Input>;
  /** How often the game calls `tick`. By default the server's `tickMs`. */
  tickMs?: number;
  /** A steady clock in milliseconds; `performance.now`. */
  now?: () => number;
}

/** A `QuietClient`'s events. State, drops and leaving stay with the SDK's room. */
export type QuietClientEvents<Message = unknown> = Omit<
  LinkEvents<never, Message>,
  "state" | "drop" | "close"
>;
