// A lesson or an experiment as a frame in a course page.

import { create } from "./dom.js";
import { isEmbedded } from "./site.js";
import "./embed.css";

export interface Frame {
  /** Relative to this page. */
  address: string;
  title: string;
}

const HEIGHT_MESSAGE = "hexnap:height";

/** Tells the page around the frame how tall to make it, now and after each change. */
export function reportHeight(): void {
  if (parent === window) return;
  new ResizeObserver(() => {
    const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
    // Any site may embed the page, and a height is no secret.
    parent.postMessage({ type: HEIGHT_MESSAGE, height }, "*");
  }).observe(document.documentElement);
}

function snippet({ address, title }: Frame): string {
  const src = new URL(address, location.href).href;
  const frame = create("iframe", { src, title, width: "100%", height: "860" });
  frame.style.border = "0";
  return `${frame.outerHTML}
<script>
  addEventListener("message", ({ source, data }) => {
    if (data?.type !== "${HEIGHT_MESSAGE}") return;
    for (const frame of document.querySelectorAll("iframe"))
      if (frame.contentWindow === source) frame.height = data.height;
  });
</script>`;
}

/**
 * A fold with the HTML that puts one part of this page, or the whole, in another page. `frameOf` is
 * asked again after each change to `settings`.
 */
export function embedControl(
  wholeLabel: string,
  frameOf: (isWhole: boolean) => Frame,
  settings?: EventTarget,
): HTMLElement {
  const text = create("textarea", { readOnly: true, rows: 9, ariaLabel: "HTML to embed" });
  const whole = create("input", { type: "checkbox" });
  const fill = (): void => {
    text.value = snippet(frameOf(whole.checked));
  };
  fill();
  whole.addEventListener("change", fill);
  settings?.addEventListener("change", fill);
  text.addEventListener("focus", () => text.select());
  return create(
    "details",
    { className: "embed", hidden: isEmbedded },
    create("summary", {}, "Embed"),
    create(
      "p",
      {},
      "Paste this into your page. The script is optional: it fits the frame's height.",
    ),
    create("label", {}, whole, wholeLabel),
    text,
  );
}
