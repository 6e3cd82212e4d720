// A scenario as bytes: a header, then its fields in gzip, whose CRC-32 finds damage.

import { ByteReader, ByteWriter, refusal } from "./bytes.js";
import { SCENARIO } from "./layout.js";
import type { Scenario } from "./scenario.js";

export const SCENARIO_ENDING = ".hexnap-scenario";

const MAGIC = Uint8Array.from("HXSN", (letter) => letter.charCodeAt(0));
const VERSION = 2;
const VERSION_AT = 4;
const PACKED_LENGTH_AT = 5;
const HEADER_BYTES = 9;
const EMPTY_GZIP_BYTES = 20;
const MAX_MEBIBYTES = 256;
/** Deflate swells a thousandfold at most, so this bounds what one step of unpacking can take. */
const FEED_BYTES = 16_384;

export function isScenario(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, at) => bytes[at] === byte);
}

export async function writeScenario(scenario: Scenario): Promise<Uint8Array<ArrayBuffer>> {
  const output = new ByteWriter();
  SCENARIO.write(output, scenario, "");
  const fields = output.finish();
  checkSize(fields.length);
  const gzip = streamOf(fields).pipeThrough(new CompressionStream("gzip"));
  const packed = new Uint8Array(await new Response(gzip).arrayBuffer());
  const bytes = new Uint8Array(HEADER_BYTES + packed.length);
  bytes.set([...MAGIC, VERSION]);
  new DataView(bytes.buffer).setUint32(PACKED_LENGTH_AT, packed.length, true);
  bytes.set(packed, HEADER_BYTES);
  return bytes;
}

/** Reads a scenario, or rejects with a message that names the cause. */
export async function readScenario(bytes: Uint8Array): Promise<Scenario> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  checkHeader(bytes, view);
  // A gzip stream ends with the size of its content.
  const size = checkSize(view.getUint32(bytes.length - 4, true));
  const input = new ByteReader(await unpack(bytes.subarray(HEADER_BYTES), size), bytes[VERSION_AT]);
  const scenario = SCENARIO.read(input, "");
  if (input.left > 0) throw refusal("goes on after its last field");
  return scenario;
}

function checkHeader(bytes: Uint8Array, view: DataView): void {
  if (bytes.length === 0) throw refusal("is empty");
  if (bytes.subarray(0, MAGIC.length).some((byte, at) => byte !== MAGIC[at])) {
    throw new Error("it is not a hexnap scenario");
  }
  if (bytes.length < HEADER_BYTES) throw refusal("is cut short, inside its header");
  const version = bytes[VERSION_AT];
  if (version > VERSION) {
    throw refusal(
      `is of version ${version}, from a newer hexnap; this page reads version ${VERSION}`,
    );
  }
  const length = HEADER_BYTES + view.getUint32(PACKED_LENGTH_AT, true);
  if (version === 0 || length < HEADER_BYTES + EMPTY_GZIP_BYTES) {
    throw refusal("has a damaged header");
  }
  if (bytes.length < length) {
    throw refusal(`is cut short: it has ${bytes.length} of its ${length} bytes`);
  }
  if (bytes.length > length) {
    throw refusal(`is damaged: it has ${bytes.length} bytes, and should have ${length}`);
  }
}

function checkSize(size: number): number {
  if (size <= MAX_MEBIBYTES * 2 ** 20) return size;
  throw refusal(
    `is too large: ${Math.ceil(size / 2 ** 20)} MiB unpacked, and the most is ${MAX_MEBIBYTES}`,
  );
}

/** Unpacks gzip, and stops as soon as it has more than `size` bytes. */
async function unpack(packed: Uint8Array, size: number): Promise<Uint8Array> {
  const reader = streamOf(packed).pipeThrough(new DecompressionStream("gzip")).getReader();
  const output = new ByteWriter();
  for (let length = 0; ;) {
    const { done, value } = await reader.read().catch(() => {
      throw refusal("is damaged: its content does not match its checksum");
    });
    if (done) return output.finish();
    length += value.length;
    if (length > size) {
      reader.cancel().catch(() => {});
      throw refusal("is damaged: it unpacks to more than its stated size");
    }
    output.bytes(value);
  }
}

function streamOf(bytes: Uint8Array): ReadableStream<BufferSource> {
  let at = 0;
  return new ReadableStream({
    pull(controller) {
      if (at >= bytes.length) return controller.close();
      controller.enqueue(new Uint8Array(bytes.subarray(at, (at += FEED_BYTES))));
    },
  });
}
