import { readFile } from "node:fs/promises";

/** Presses a button, and gives the `{ name, bytes }` of the file that it saves. */
export async function downloadFrom(button) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}
