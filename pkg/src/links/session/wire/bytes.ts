import { Reader } from "../../../runtime/bytes.js";
import { HexnapError } from "../../../runtime/errors.js";

export function malformed(message: string): HexnapError {
  return new HexnapError("bad-data", `malformed packet: ${message}`);
}

/** A view of binary data in any of the forms that sockets and games use. */
export function bytesOf(data: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(data)) {
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  }
  return data instanceof ArrayBuffer ? new Uint8Array(data) : undefined;
}

export function packetReader(bytes: Uint8Array): Reader {
  return new Reader(bytes, (fault) => malformed(`a value is ${fault}`));
}

/** Reads a whole packet or record, and refuses one with bytes left over. */
export function readAll<T>(bytes: Uint8Array, read: (reader: Reader) => T): T {
  const reader = packetReader(bytes);
  const value = read(reader);
  if (reader.leftBytes > 0) throw malformed("it goes on past its end");
  return value;
}
