/** Refreshes come a little early or late, and one that is just early must not be skipped. */
const JITTER_MS = 2;

/**
 * Calls `draw` up to `targetFps()` times a second while the element is in view. `draw` returns
 * false to be asked again at the next refresh. `elapsedMs` leaves out time spent out of view.
 */
export function runWhileVisible(
  element: Element,
  targetFps: () => number,
  draw: (nowMs: number, elapsedMs: number) => boolean,
): void {
  let request = 0;
  let dueMs = 0;
  let drawnMs: number | undefined;

  const refresh = (nowMs: number): void => {
    if (nowMs >= dueMs - JITTER_MS && draw(nowMs, nowMs - (drawnMs ?? nowMs))) {
      const intervalMs = 1000 / targetFps();
      // Keeps the rate on a display that is no multiple of it, but never rushes after a stall.
      dueMs = Math.max(dueMs + intervalMs, nowMs + intervalMs / 2);
      drawnMs = nowMs;
    }
    request = requestAnimationFrame(refresh);
  };

  new IntersectionObserver((entries) => {
    cancelAnimationFrame(request);
    drawnMs = undefined;
    if (entries.at(-1)?.isIntersecting) request = requestAnimationFrame(refresh);
  }).observe(element);
  document.addEventListener("visibilitychange", () => (drawnMs = undefined));
}
