// Runs in the demo's page, after `installGpuTools`. It gives the mesh panel a clock that moves only
// with its frames, so that what the panel does is the same on a quick machine and a busy one.

export function installFilm() {
  const SHORTEST_FRAME_MS = 25;
  const { gpu } = window;
  const find = (selector) => document.querySelector(selector);
  const frames = () => Number(find("#frame-rate")?.dataset.frames ?? 0);
  const realRequest = requestAnimationFrame.bind(window);
  let clockMs = 0;
  let latest;
  let onPicture;
  let isSimulated = false;
  /** What each simulated draw really cost. The clock misses the first of them. */
  let costsMs;

  window.requestAnimationFrame = (callback) =>
    realRequest(() => {
      const before = frames();
      callback(clockMs);
      if (frames() === before) return;
      clockMs += Math.max(SHORTEST_FRAME_MS, 1000 / find("#target-fps").value);
      if (isSimulated) return;
      latest = gpu.read(find("#mesh"));
      onPicture?.(latest);
    });

  const distance = (a, b) =>
    a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0) / a.length;

  window.film = {
    frames,
    /** The newest frame, once the count has passed this one. */
    async pictureAfter(count) {
      await gpu.until(() => frames() > count);
      return gpu.pack(latest);
    },
    /** A frame that shows every change so far. */
    picture() {
      find(".frames-panel").dispatchEvent(new Event("input"));
      return this.pictureAfter(frames());
    },
    /** Resolves when a run of refreshes has passed with no frame drawn. */
    async rest() {
      const deadlineMs = Date.now() + 90_000;
      for (let [quiet, count] = [0, frames()]; quiet < 15; count = frames()) {
        if (Date.now() > deadlineMs) throw new Error("the panel keeps drawing");
        await new Promise(realRequest);
        quiet = frames() === count ? quiet + 1 : 0;
      }
    },
    /** Moves the detail slider. Returns how much the picture changed with each frame, and in all. */
    async changeDetail(detail) {
      const pictures = [];
      onPicture = (picture) => {
        if (pictures.push(picture) > 1) return;
        find("#detail").value = detail;
        find("#detail").dispatchEvent(new Event("input"));
      };
      await gpu.until(() => pictures.length > 10);
      onPicture = undefined;
      const steps = pictures.slice(1).map((picture, at) => distance(picture, pictures[at]));
      return { steps, whole: distance(pictures[0], pictures.at(-1)) };
    },
    /** The dearest of the next draws of copies on the simulated device, of which one reads as free. */
    async longestAfterFalseReading(count) {
      costsMs = [];
      await gpu.until(() => costsMs.length > count);
      return Math.max(...costsMs);
    },
    /** From now on WebGL2 draws no triangles, and only they take time. */
    simulateDevice(msPerTriangle) {
      isSimulated = true;
      let nowMs = performance.now();
      performance.now = () => nowMs;
      Object.assign(WebGL2RenderingContext.prototype, {
        drawElementsInstanced(_mode, indices, _type, _offset, instances) {
          const costMs = (msPerTriangle * instances * indices) / 3;
          if (instances === 1 || costsMs?.push(costMs) !== 1) nowMs += costMs;
        },
        getQueryParameter: (_query, name) => name === WebGL2RenderingContext.QUERY_RESULT_AVAILABLE,
      });
    },
  };
}
