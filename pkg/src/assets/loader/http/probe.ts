// Checks a file with HEAD, whose reply has no body and so costs nothing of the budget.

import type { Asset } from "../asset.js";
import { Failure } from "./failure.js";
import { checkReply, isEncoded, lengthOf, rangeHeader, validatorOf } from "./reply.js";
import type { HttpRequest } from "./request.js";

/**
 * A probe asks for one byte, so that a game's `fetch` that drops the method does not get the file.
 */
const FIRST_BYTE = { start: 0, end: 1 };
/** These statuses may only mean that the host refuses HEAD, as one with signed URLs does. */
const METHOD_REFUSALS = [400, 401, 403, 405, 501];

/** Sends HEAD. Returns nothing if `fetch` refuses, as it does where CORS allows only GET. */
async function head(
  request: HttpRequest,
  asset: Asset,
  headers: Record<string, string>,
): Promise<Response | undefined> {
  try {
    return await request.send(asset.url, { method: "HEAD", headers, cache: "no-store" });
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    return undefined;
  } finally {
    request.close();
  }
}

/** Returns the failure that a request for the file would meet, if HEAD can tell. */
export async function probe(request: HttpRequest, asset: Asset): Promise<Failure | undefined> {
  const reply = await head(request, asset, rangeHeader(FIRST_BYTE));
  if (!reply || METHOD_REFUSALS.includes(reply.status)) return undefined;
  try {
    checkReply(reply, asset.entry, FIRST_BYTE);
  } catch (cause) {
    const failure = Failure.from(cause);
    if (failure.kind !== "no-ranges") return failure;
    asset.lacksRanges ||= isEncoded(reply);
  }
  const isKnownBad = asset.badValidator !== "" && asset.badValidator === validatorOf(reply);
  return isKnownBad ? new Failure("wrong", "its hash is not the manifest's") : undefined;
}

/**
 * Whether the host stores a file compressed. Chromium refuses a range of such a file just as if it
 * were offline.
 */
export async function isStoredCompressed(open: () => HttpRequest, asset: Asset): Promise<boolean> {
  const reply = await head(open(), asset, {});
  if (!reply?.ok) return false;
  // Another origin may hide the encoding, and not the length.
  if (!isEncoded(reply) && (lengthOf(reply) ?? Infinity) >= asset.entry.bytes) return false;
  // A server that compresses as it sends does not compress a range.
  const ranged = await head(open(), asset, rangeHeader(FIRST_BYTE));
  return !ranged || isEncoded(ranged);
}
