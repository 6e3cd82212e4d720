import { checkAllowQuiet } from "../settings.js";
import type { LinkStats, Payload, Peer, Place, Position, SendOptions } from "../types.js";

/** The part of a session that the game may use. It hands out copies. */
export class SessionPeer implements Peer {
  readonly #session: Peer;

  constructor(session: Peer) {
    this.#session = session;
  }

  get id(): number {
    return this.#session.id;
  }

  get position(): Position {
    return { ...this.#session.position };
  }

  get isPlaced(): boolean {
    return this.#session.isPlaced;
  }

  get hasAdapter(): boolean {
    return this.#session.hasAdapter;
  }

  get isConnected(): boolean {
    return this.#session.isConnected;
  }

  get isQuiet(): boolean {
    return this.#session.isQuiet;
  }

  get allowQuiet(): boolean {
    return this.#session.allowQuiet;
  }

  set allowQuiet(value: boolean) {
    this.#session.allowQuiet = checkAllowQuiet(value);
  }

  get roundTripMs(): number {
    return this.#session.roundTripMs;
  }

  get stats(): LinkStats {
    return { ...this.#session.stats };
  }

  send(event: Payload, options?: SendOptions): void {
    this.#session.send(event, options);
  }

  moveTo(place: Place): void {
    this.#session.moveTo(place);
  }

  moveBy(offset: Place): void {
    this.#session.moveBy(offset);
  }

  walkTo(place: Place): boolean {
    return this.#session.walkTo(place);
  }

  wake(holdMs?: number): void {
    this.#session.wake(holdMs);
  }

  close(): void {
    this.#session.close();
  }
}
