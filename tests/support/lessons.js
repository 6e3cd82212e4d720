// Walks the lessons as a learner would.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";

import { chromium } from "playwright-core";

import { findChromium } from "../../scripts/lib/prerequisites.js";
import { serveDemo } from "./browser.js";

const PATIENCE_MS = 60_000;

/** Starts the server and the browser. `visit` opens a lesson, and closes it after test `t`. */
export async function startLessons() {
  const server = await serveDemo();
  // The lessons are SVG, which an emulated GPU only slows down.
  const options = { executablePath: findChromium(), args: ["--disable-quic", "--disable-gpu"] };
  const browser = await chromium.launch(options).catch(async (error) => {
    await server.close();
    throw error;
  });
  const url = new URL("lessons.html", server.url).href;
  /** A blank page. The test fails if it logs an error. */
  async function newPage(t, options) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const errors = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    t.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    return page;
  }
  return {
    url,
    newPage,
    async visit(t, id, options) {
      const page = await newPage(t, options);
      await page.goto(`${url}#${id}`);
      await opened(page, id);
      return page;
    },
    async close() {
      await browser.close();
      await server.close();
    },
  };
}

/** Waits until the board shows every change so far, and no animation runs. */
export async function drawn(page) {
  await page.locator('.board[aria-busy="false"], #lesson-problem:not(:empty)').first().waitFor();
  assert.equal(await page.locator("#lesson-problem").textContent(), "");
}

export async function opened(page, id) {
  await page.locator(`[data-lesson="${id}"], #lesson-problem:not(:empty)`).first().waitFor();
  await drawn(page);
}

export const handle = (page, name) => page.getByRole("application", { name, exact: true });

/** Where a handle is, in its figure's units. */
export async function placeOf(page, name) {
  await drawn(page);
  return handle(page, name).evaluate(({ dataset }) => ({ x: +dataset.x, y: +dataset.y }));
}

/** Touches the screen at one point, in CSS pixels, and slides to another. */
async function swipe(page, start, end) {
  const session = await page.context().newCDPSession(page);
  const send = (type, ...touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await send("touchStart", start);
  await send("touchMove", { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 });
  await send("touchMove", end);
  await send("touchEnd");
  await session.detach();
}

/** Drags a handle to a place in its figure's units. A coordinate that is left out stays. */
export async function drag(page, name, to, { touch = false } = {}) {
  const [start, end] = await handle(page, name).evaluate((element, to) => {
    const figure = element.parentElement;
    figure.scrollIntoView({ block: "nearest" });
    const { left, top } = figure.getBoundingClientRect();
    const from = { x: +element.dataset.x, y: +element.dataset.y };
    const { px } = figure.dataset;
    return [from, { ...from, ...to }].map(({ x, y }) => ({ x: left + x / px, y: top + y / px }));
  }, to);
  if (touch) {
    await swipe(page, start, end);
  } else {
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    await page.mouse.move(end.x, end.y);
    await page.mouse.up();
  }
  await drawn(page);
}

export async function slide(page, name, value) {
  await page.getByRole("slider", { name, exact: true }).fill(String(value));
  await drawn(page);
}

/** Clicks an option of a choice, a toggle or a button. */
export async function press(page, name) {
  const [radio, checkbox, button] = ["radio", "checkbox", "button"].map((role) =>
    page.getByRole(role, { name, exact: true }),
  );
  await radio.or(checkbox).or(button).click();
  await drawn(page);
}

/** Every readout's text, by its label. */
export function readouts(page) {
  return page
    .locator(".readouts > div")
    .evaluateAll((all) =>
      Object.fromEntries(all.map(({ children }) => [...children].map((part) => part.textContent))),
    );
}

export const caption = (page) => page.locator(".caption").textContent();

/** The keys of the steps that are not ticked off. */
export const stepsLeft = (page) =>
  page.locator(".steps li:not(.done)").evaluateAll((all) => all.map((item) => item.dataset.step));

/** The answer as it now stands. It is opened if it is shut. */
export async function revealAnswer(page) {
  const shut = page.locator(".question details:not([open]) summary");
  if (await shut.count()) await shut.click();
  await page.locator(".answer:not(:empty)").waitFor();
  await drawn(page);
  return page.locator(".answer").textContent();
}

/** Serves `html` as a teacher's course page, and opens it. */
export async function openCoursePage(t, page, html) {
  const course = createServer((_, response) => {
    response.setHeader("content-type", "text/html; charset=utf-8");
    response.end(`<!doctype html>${html}`);
  });
  await once(course.listen(0, "127.0.0.1"), "listening");
  t.after(() => course.close());
  await page.goto(`http://127.0.0.1:${course.address().port}/`);
}

/** Waits until a frame is just as tall as its page. */
export const fitted = (frame) =>
  frame.waitForFunction(
    () => Math.ceil(document.documentElement.getBoundingClientRect().height) === innerHeight,
  );
