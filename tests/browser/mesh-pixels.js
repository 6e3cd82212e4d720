import assert from "node:assert/strict";

/** The share of pixels in which some channel differs by more than `tolerance`. */
export function shareChanged({ data: first }, { data: second }, tolerance = 12) {
  assert.equal(first.length, second.length);
  let changed = 0;
  for (let at = 0; at < first.length; at += 4) {
    const differs = (channel) => Math.abs(first[at + channel] - second[at + channel]) > tolerance;
    if (differs(0) || differs(1) || differs(2)) changed++;
  }
  return changed / (first.length / 4);
}

/** Collects a page's errors. Browsers report a misused GPU only as a warning. */
export function watchErrors(page) {
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    const isMisuse = /INVALID_|\[Invalid |While (calling|validating|encoding)/.test(message.text());
    if (message.type() === "error" || isMisuse) errors.push(message.text());
  });
  return errors;
}

/**
 * Runs in the page, before its own scripts, and sets `window.gpu`: a way to hide WebGPU, to lose a
 * device, to read a canvas and to wait.
 */
export function installGpuTools(hidesWebGpu) {
  const realGpu = navigator.gpu;
  Object.defineProperty(Navigator.prototype, "gpu", {
    get: () => (window.gpu.hidesWebGpu ? undefined : realGpu),
  });
  let device;
  const { requestDevice } = window.GPUAdapter.prototype;
  window.GPUAdapter.prototype.requestDevice = async function (descriptor) {
    return (device = await requestDevice.call(this, descriptor));
  };
  window.gpu = {
    hidesWebGpu,
    lose(canvas, { restores = true } = {}) {
      const loss = canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context");
      if (!loss) return device.destroy();
      const restore = () => setTimeout(() => loss.restoreContext());
      if (restores) canvas.addEventListener("webglcontextlost", restore, { once: true });
      loss.loseContext();
    },
    /** Works only in the task that drew the canvas. */
    read(canvas) {
      const { width, height } = canvas;
      const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      pen.drawImage(canvas, 0, 0);
      return pen.getImageData(0, 0, width, height).data;
    },
    /** Far quicker to hand to the test than an array. */
    pack: (pixels) => btoa(Array.from(pixels, (byte) => String.fromCharCode(byte)).join("")),
    async until(condition) {
      const deadlineMs = Date.now() + 90_000;
      while (!condition()) {
        if (Date.now() > deadlineMs) throw new Error(`gave up waiting until ${condition}`);
        await new Promise((resolve) => setTimeout(resolve, 4));
      }
    },
  };
}

export const unpack = (packed) => ({ data: Buffer.from(packed, "base64") });
