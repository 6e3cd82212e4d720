// Rust's allocator grows the wasm's memory 64 kB at a time, and once that memory is large V8 answers
// each growth with a full collection. A scene of thousands of meshes would load 20 times slower.

import { loader } from "../../load.js";
import instantiate from "../../wasm/core.js";

/** Of the memory's size. Pages that are never touched cost nothing. */
const SPARE_SHARE = 0.25;
/** Past this size a reserve might not fit. */
const MAX_MEMORY_BYTES = 2 ** 29;

let knownBytes = 0;

/** Loads the wasm, and returns a function that makes spare room whenever its memory has grown. */
export async function loadHeap(): Promise<() => void> {
  await loader.load();
  // It is loaded, so this ignores its argument and only gives the exports.
  const {
    memory,
    __wbindgen_malloc: allocate,
    __wbindgen_free: free,
  } = await instantiate({ module_or_path: "" });
  return () => {
    const { byteLength } = memory.buffer;
    if (byteLength === knownBytes || byteLength > MAX_MEMORY_BYTES) return;
    const spareBytes = Math.floor(byteLength * SPARE_SHARE);
    free(allocate(spareBytes, 1), spareBytes, 1);
    knownBytes = memory.buffer.byteLength;
  };
}
