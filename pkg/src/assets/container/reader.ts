import { Reader } from "../../runtime/bytes.js";
import { HexnapError } from "../../runtime/errors.js";
import { crc32 } from "./checksum.js";
import {
  CHECKSUM_BYTES,
  damaged,
  type Part,
  PART_KINDS,
  PREAMBLE_BYTES,
  type SceneLevel,
  seedAfterBase,
  storedChecksum,
} from "./format.js";
import { readPreamble, readSceneTable } from "./header.js";

/** Takes a baked scene's bytes, cut anywhere, and gives out each level once it is proved whole. */
export class SceneReader {
  /** The scene's levels. The list is empty until the header has arrived. */
  table: SceneLevel[] = [];
  /** The length of the shortest drawable prefix, as far as is known. */
  baseBytes = PREAMBLE_BYTES;
  /** How many levels have been given out. */
  levels = 0;
  /** The offset in the file that `push` goes on from. */
  receivedBytes = 0;

  /**
   * The offset at which the current block ends. The blocks are the preamble, the header and each
   * level.
   */
  #wantedBytes = PREAMBLE_BYTES;
  #blockStart = 0;
  #pieces: Uint8Array[] = [];
  #version = 0;
  #seed = 0;
  #baseChecksum = 0;
  /** The checksum is updated as pieces arrive, so that a large image is not checked all at once. */
  #checksum = 0;

  get isComplete(): boolean {
    return this.levels > 0 && this.levels === this.table.length;
  }

  /**
   * Yields the parts of each level that `bytes` completes. Damage throws, and takes
   * `receivedBytes` back to the end of the last good level.
   */
  *push(bytes: Uint8Array): Generator<Part[], void> {
    while (bytes.length > 0) {
      if (this.isComplete) {
        const message = `this baked scene has ${this.receivedBytes} bytes, but more came after them`;
        throw new HexnapError("bad-data", message);
      }
      const piece = bytes.subarray(0, this.#wantedBytes - this.receivedBytes);
      bytes = bytes.subarray(piece.length);
      const parts = this.#take(piece);
      if (parts) yield parts;
    }
  }

  /**
   * Checks and reads a level that was fetched out of turn, once the base has been read: the bytes
   * from `table[level - 1].bytes` to `table[level].bytes`. It needs version 2.
   */
  readLevel(level: number, bytes: Uint8Array): Part[] {
    if (bytes.length !== this.table[level].bytes - this.table[level - 1].bytes) throw damaged();
    const contents = bytes.subarray(0, -CHECKSUM_BYTES);
    const checksum = crc32(contents, seedAfterBase(this.#baseChecksum, level));
    if (checksum !== storedChecksum(bytes)) throw damaged();
    return readParts(contents);
  }

  #take(piece: Uint8Array): Part[] | undefined {
    const checkedBytes = Math.max(0, this.#wantedBytes - CHECKSUM_BYTES - this.receivedBytes);
    this.#checksum = crc32(piece.subarray(0, checkedBytes), this.#checksum);
    this.#pieces.push(piece);
    this.receivedBytes += piece.length;
    if (this.receivedBytes < this.#wantedBytes) {
      // The piece is copied, because the caller may reuse its array.
      this.#pieces[this.#pieces.length - 1] = new Uint8Array(piece);
      return undefined;
    }
    try {
      return this.#finishBlock(join(this.#pieces, this.receivedBytes - this.#blockStart));
    } catch (error) {
      this.#startBlock(this.#blockStart);
      throw error;
    }
  }

  #finishBlock(block: Uint8Array): Part[] | undefined {
    let parts: Part[] | undefined;
    if (this.table.length > 0) {
      if (this.#checksum !== storedChecksum(block)) throw damaged();
      parts = readParts(block.subarray(0, -CHECKSUM_BYTES));
      this.levels++;
    } else if (block.length > PREAMBLE_BYTES) {
      this.table = readSceneTable(block);
    } else {
      const { version, headerBytes, baseBytes } = readPreamble(block)!;
      this.#version = version;
      this.#wantedBytes = headerBytes;
      this.baseBytes = baseBytes;
      this.#pieces = [block];
      return undefined;
    }
    if (this.levels === 1) this.#baseChecksum = storedChecksum(block);
    // In version 1, each block's checksum seeds the next.
    const isChained = this.#version === 1 || this.levels === 0;
    this.#seed = isChained ? storedChecksum(block) : seedAfterBase(this.#baseChecksum, this.levels);
    this.#startBlock(this.receivedBytes);
    return parts;
  }

  #startBlock(offset: number): void {
    this.#blockStart = this.receivedBytes = offset;
    this.#wantedBytes = this.table.at(this.levels)?.bytes ?? PREAMBLE_BYTES;
    this.#checksum = this.#seed;
    this.#pieces = [];
  }
}

function join(pieces: Uint8Array[], length: number): Uint8Array {
  const joined = new Uint8Array(length);
  let at = 0;
  for (const piece of pieces) {
    joined.set(piece, at);
    at += piece.length;
  }
  return joined;
}

function readParts(level: Uint8Array): Part[] {
  const reader = new Reader(level, () => damaged());
  const parts: Part[] = [];
  while (reader.leftBytes > 0) {
    const kind = PART_KINDS[reader.varint(PART_KINDS.length - 1)];
    parts.push({ kind, index: reader.varint(), bytes: reader.block() });
  }
  return parts;
}
