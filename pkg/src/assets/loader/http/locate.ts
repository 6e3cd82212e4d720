// Finds the manifest, and the folder that its paths start from.

import { describe, invalid } from "../../../runtime/check.js";
import { sleep } from "../../../runtime/sleep.js";
import { checkCount } from "../../planner/limits.js";
import { readManifest, type Manifest } from "../manifest.js";
import type { Settings } from "../settings.js";
import { Failure } from "./failure.js";
import { HttpRequest } from "./request.js";

/** A link has no events, so it is polled this often while it is quiet. */
export const LINK_POLL_MS = 20;
const MAX_MANIFEST_BYTES = 2 ** 28;

function resolveUrl(what: string, url: unknown, base: string | undefined): URL {
  if (typeof url === "string" || url instanceof URL) {
    try {
      return new URL(url, base);
    } catch {
      // An address that does not parse gets the same message as a value of another type.
    }
  }
  throw invalid(`${what} must be a URL, and a whole one outside a page, got ${describe(url)}`);
}

export async function locate(
  source: string | URL | Manifest,
  baseUrl: string | URL | undefined,
  settings: Settings,
): Promise<{ manifest: Manifest; folder: URL }> {
  let home: string | undefined = globalThis.document?.baseURI ?? globalThis.location?.href;
  let folder: URL | undefined;
  if (baseUrl !== undefined) {
    folder = resolveUrl("baseUrl", baseUrl, home);
    if (!folder.pathname.endsWith("/")) folder.pathname += "/";
  }
  let given: unknown = source;
  if (typeof source === "string" || source instanceof URL) {
    [given, home] = await fetchText(resolveUrl("the manifest", source, home).href, settings);
  }
  const manifest = readManifest(given);
  if (folder) return { manifest, folder };
  if (home) return { manifest, folder: new URL(home) };
  throw invalid("AssetLoader: baseUrl is required outside a page");
}

/** Fetches the manifest with retries. Returns its text, and its address after any redirect. */
async function fetchText(url: string, settings: Settings): Promise<[string, string]> {
  for (let failures = 1; ; failures++) {
    while (settings.link.isQuiet) await sleep(LINK_POLL_MS);
    const request = new HttpRequest(settings);
    const decoder = new TextDecoder();
    let [text, bytes] = ["", 0];
    let failure: Failure;
    try {
      // A copy from before a redeploy would have the hashes of files that are gone.
      const reply = await request.send(url, { headers: {}, cache: "no-cache" });
      if (!reply.ok) throw Failure.ofReply(reply);
      for (let piece; bytes <= MAX_MANIFEST_BYTES && (piece = await request.read());) {
        bytes += piece.length;
        text += decoder.decode(piece, { stream: true });
      }
      // On the last try, the manifest's reader quotes the page in its error.
      if (text.trimStart().startsWith("<") && failures <= settings.retries) {
        throw new Failure("missing", "the server sent an HTML page in its place");
      }
      if (bytes <= MAX_MANIFEST_BYTES) return [text + decoder.decode(), reply.url || url];
    } catch (cause) {
      failure = Failure.from(cause);
    } finally {
      request.close();
    }
    checkCount("bytes in a manifest", bytes, MAX_MANIFEST_BYTES);
    const waitMs = failure!.waitMs(failures, settings);
    if (waitMs === undefined) throw failure!.about(url);
    await sleep(waitMs);
  }
}
