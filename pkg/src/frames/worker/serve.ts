// The Worker's end of a port: one session for each object that the game starts.

import { HexnapError } from "../../runtime/errors.js";
import { governorWasm } from "../../runtime/governor-wasm.js";
import {
  checkPort,
  isFiniteNumber,
  listen,
  type Message,
  messageOf,
  type Port,
  type Topic,
} from "./port.js";

export interface Session {
  receive(message: Message): void;
  free(): void;
}

export type Reply = (message: Message) => void;
type Open = (settings: Message, reply: Reply) => Session | Promise<Session>;

/** Listens at once, before the wasm is loaded. Returns a function that stops serving. */
export function serve(port: Port, topic: Topic, open: Open): () => void {
  checkPort(port);
  /** A session that is still opening is `undefined`. */
  const sessions = new Map<number, Session | undefined>();
  const post = (session: number, message: Message): void =>
    port.postMessage({ hexnap: topic, session, ...message });

  function end(id: number, failure?: string): void {
    const session = sessions.get(id);
    if (sessions.delete(id) && failure !== undefined) {
      post(id, { kind: "failed", message: failure });
    }
    session?.free();
  }

  async function start(id: number, settings: unknown): Promise<void> {
    sessions.set(id, undefined);
    try {
      await governorWasm.loadUnlessCore();
      const session = await open(settings as Message, (message) => post(id, message));
      if (!sessions.has(id)) return session.free();
      sessions.set(id, session);
      post(id, { kind: "opened" });
    } catch (error) {
      end(id, messageOf(error));
    }
  }

  const stopListening = listen(port, topic, (message) => {
    const { session: id, kind } = message;
    if (!isFiniteNumber(id)) return;
    const session = sessions.get(id);
    try {
      if (kind === "open" && !sessions.has(id)) void start(id, message.settings);
      else if (kind === "close") end(id);
      else if (kind === "ping" && session) post(id, { kind: "pong" });
      else session?.receive(message);
    } catch (error) {
      // The game checks what it sends, so a refusal is of a malformed message, and changed nothing.
      if (!(error instanceof HexnapError) || error.code === "freed") end(id, messageOf(error));
    }
  });
  port.postMessage({ hexnap: topic, kind: "listening" });

  return () => {
    stopListening();
    for (const id of sessions.keys()) end(id, "it stopped serving");
  };
}
