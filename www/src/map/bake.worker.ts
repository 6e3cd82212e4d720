// Builds a world away from the page, which keeps moving while a large map loads.

import { World, init } from "hexnap";

export type BakeRequest = Parameters<typeof World.fromGrid>;
export type BakeReply = { share: number } | { bytes: Uint8Array } | { problem: string };

async function bake([grid, options]: BakeRequest): Promise<BakeReply> {
  try {
    await init();
    const onProgress = (share: number): void => postMessage({ share } satisfies BakeReply);
    return { bytes: World.fromGrid(grid, { ...options, onProgress }).toBytes() };
  } catch (cause) {
    return { problem: cause instanceof Error ? cause.message : String(cause) };
  }
}

addEventListener("message", (event: MessageEvent<BakeRequest>) => {
  void bake(event.data).then((reply) => postMessage(reply));
});
