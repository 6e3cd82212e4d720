// Tells from a reply's status and headers whether its body is the part of a file that was asked for.

import type { ManifestAsset } from "../manifest.js";
import { Failure } from "./failure.js";

/** From `start` up to, and not including, `end`. */
export interface ByteRange {
  start: number;
  end: number;
}

export function rangeHeader({ start, end }: ByteRange): Record<string, string> {
  return { Range: `bytes=${start}-${end - 1}` };
}

/**
 * Returns the range of the file that the body holds, or throws the `Failure` of a useless reply.
 */
export function checkReply(reply: Response, file: ManifestAsset, asked: ByteRange): ByteRange {
  const { status, type } = reply;
  if (status !== 200 && status !== 206) throw Failure.ofReply(reply);
  const range = status === 206 ? statedRange(reply, asked) : undefined;
  const size = status === 206 ? range?.size : lengthOf(reply);
  if (isPage(reply) && size !== file.bytes && !/\.html?$/i.test(file.path)) {
    throw new Failure("missing", "the server sent an HTML page in its place");
  }
  const isOtherSize = size !== undefined && size !== file.bytes;
  // Another origin may hide that it compressed the reply.
  const isCompressed = isEncoded(reply) || (type === "cors" && isOtherSize && size < file.bytes);
  if (isOtherSize && !isCompressed && (status === 206 || type !== "cors")) {
    throw new Failure("wrong", `it has ${size} bytes, and the manifest says ${file.bytes}`);
  }
  if (status === 200) return { start: 0, end: file.bytes };
  if (isCompressed || range?.start !== asked.start || range.end <= range.start) {
    throw new Failure("no-ranges", "the server sent another range than was asked for");
  }
  return range;
}

function statedRange(
  reply: Response,
  asked: ByteRange,
): (ByteRange & { size?: number }) | undefined {
  const stated = /^bytes (\d+)-(\d+)\/(?:(\d+)|\*)$/i.exec(
    reply.headers.get("content-range") ?? "",
  );
  if (stated) {
    const [, first, last, size] = stated;
    return { start: Number(first), end: Number(last) + 1, size: size ? Number(size) : undefined };
  }
  // Another origin hides Content-Range unless it is set up to show it.
  return reply.type === "cors" && lengthOf(reply) === asked.end - asked.start ? asked : undefined;
}

export function lengthOf({ headers }: Response): number | undefined {
  const length = headers.get("content-length");
  return length ? Number(length) : undefined;
}

export function isEncoded({ headers }: Response): boolean {
  return (headers.get("content-encoding") ?? "identity") !== "identity";
}

/**
 * Whether a reply is HTML. Hosts of single-page sites answer for a missing file with their index
 * page.
 */
function isPage({ headers }: Response): boolean {
  return /^text\/html\b/i.test(headers.get("content-type") ?? "");
}

/**
 * A reply's ETag or Last-Modified. The weak mark is dropped, since a server adds it when it
 * compresses the same file.
 */
export function validatorOf({ headers }: Response): string {
  return headers.get("etag")?.replace(/^W\//, "") ?? headers.get("last-modified") ?? "";
}
