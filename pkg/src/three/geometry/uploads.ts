// Tells three which parts of a buffer to send to the GPU.

import type { BufferAttribute } from "three";

import { canUploadAtOffset } from "../versions.js";

/** Sending this many unchanged bytes costs about as much as one more call. */
const JOIN_BYTES = 2048;
/** three clears ranges when it draws, so those of a culled mesh pile up. */
const MAX_WAITING_RANGES = 256;

/** `ranges` is ascending pairs of start and count, in items. */
export function markForUpload(attribute: BufferAttribute, ranges: Uint32Array): void {
  if (ranges.length === 0) return;
  const { itemSize, updateRanges } = attribute;
  attribute.needsUpdate = true;
  if (!canUploadAtOffset()) {
    attribute.clearUpdateRanges();
    return attribute.addUpdateRange(0, attribute.array.length);
  }
  if (updateRanges.length > MAX_WAITING_RANGES) {
    let [first, end] = [Infinity, 0];
    for (const { start, count } of updateRanges) {
      first = Math.min(first, start);
      end = Math.max(end, start + count);
    }
    attribute.clearUpdateRanges();
    attribute.addUpdateRange(first, end - first);
  }
  const joinItems = JOIN_BYTES / (itemSize * attribute.array.BYTES_PER_ELEMENT);
  let start = ranges[0];
  for (let at = 0; at < ranges.length; at += 2) {
    const end = ranges[at] + ranges[at + 1];
    if (at + 2 < ranges.length && ranges[at + 2] - end <= joinItems) continue;
    attribute.addUpdateRange(start * itemSize, (end - start) * itemSize);
    start = ranges[at + 2];
  }
}
