import type { HexnapError } from "../../runtime/errors.js";
import type { EntityOptions, InterestChanges } from "../scheduler/types.js";
import type {
  ClientStep,
  CloseFrame,
  CloseReason,
  MoveReason,
  Peer,
  PeerInput,
  SessionOptions,
} from "../session/types.js";

/** What is used of a socket. A browser's `WebSocket` and that of `ws` both fit. */
export interface SocketLike {
  binaryType?: string;
  readonly readyState?: number;
  readonly bufferedAmount: number;
  send(data: string | Uint8Array<ArrayBuffer>): void;
  close(code?: number, reason?: string): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: CloseFrame) => void): void;
  addEventListener(type: "open", listener: () => void): void;
  addEventListener(type: "error", listener: () => void): void;
  terminate?(): void;
  ping?(): void;
  on?(type: "pong", listener: () => void): unknown;
}

/** What is used of the upgrade request. Node's `IncomingMessage` fits. */
export interface RequestLike {
  url?: string;
  socket?: { remoteAddress?: string };
}

export interface QuietServerOptions<
  Input = unknown,
  Request = RequestLike,
> extends SessionOptions<Input> {
  /** Players get ids from here up, skipping any that the scheduler has; 1. */
  firstId?: number;
  /** A joining player's `team`, `range`, `body` or `view` in the scheduler. */
  entity?: (request: Request) => Omit<EntityOptions, "client" | "still">;
  /** Players at once, with those that may yet reconnect; 2,000. */
  maxPeers?: number;
  /** Players at once, and new connections a second, from one address; 64. */
  maxPeersPerAddress?: number;
  /** The address to count a request against, if any. By default its own, if that is public. */
  addressOf?: (request: Request) => string | undefined;
}

export interface QuietServerEvents<Input = unknown, Message = unknown, Request = RequestLike> {
  join: [peer: Peer, request: Request];
  message: [peer: Peer, data: Message];
  input: [peer: Peer, input: PeerInput<Input>];
  /** Its interest set has changed. An event sent from here goes in this tick's packet. */
  interest: [peer: Peer, changes: InterestChanges];
  /** A move was refused, and the client is being put back. */
  correct: [peer: Peer, reason: MoveReason];
  /** The connection is lost. The player stays for `resumeMs`. */
  drop: [peer: Peer];
  resume: [peer: Peer];
  leave: [peer: Peer, reason: CloseReason];
  /**
   * A connection was turned away before it had a seat. Without a listener, `full` and `version` are
   * logged once.
   */
  refuse: [request: Request, reason: CloseReason];
  /** One of the game's callbacks failed. Without a listener for this, the error is logged. */
  error: [error: HexnapError];
}

export interface QuietSocketOptions<Input = unknown> {
  /** The server's own `step`. With it, each input moves the link's `position` at once. */
  step?: ClientStep<Input>;
  /** The class to use in place of the global `WebSocket`, such as that of `ws` in Node. */
  WebSocket?: new (url: string) => SocketLike;
  /** How often the game calls `tick`, if less often than the server ticks. */
  tickMs?: number;
  /** Silence outside a window after which a new connection is tried; 10,000. */
  timeoutMs?: number;
  /** A steady clock in milliseconds; `performance.now`. With your own, only `tick` reconnects. */
  now?: () => number;
}
