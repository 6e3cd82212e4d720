import { describe, invalid } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";

const SUPPORTED = "0.18";

function unsupported(found: string): HexnapError {
  const message = `hexnap/colyseus supports Colyseus ${SUPPORTED}, but found ${found}`;
  return new HexnapError("unsupported", message);
}

/** The version of `@colyseus/core` that the running program resolves, unless it is bundled. */
function installedVersion(): string | undefined {
  // The module is not imported, so that a browser's bundler does not look for it.
  const nodeModule = globalThis.process?.getBuiltinModule?.("node:module");
  if (!nodeModule) return undefined;
  for (const from of [process.argv[1], `${process.cwd()}/`]) {
    try {
      const manifest: unknown = nodeModule.createRequire(from)("@colyseus/core/package.json");
      return (manifest as { version?: string }).version;
    } catch {
      // Colyseus cannot be resolved from this place, so the next is tried.
    }
  }
  return undefined;
}

/** Refuses a room, on either side, that lacks a method which the supported version has. */
export function checkRoom(room: unknown, packageName: string, methods: string[]): void {
  const has = (name: string): boolean =>
    typeof (room as Record<string, unknown> | undefined)?.[name] === "function";
  if (!has("onMessage")) {
    throw invalid(`room must be a Room of ${packageName}, got ${describe(room)}`);
  }
  const missing = methods.find((name) => !has(name));
  if (missing) throw unsupported(`a Room with no ${missing}(); use that of ${packageName}`);
}

/** The adapter holds frames below Colyseus's public API, so it runs only where it was tested. */
export function checkServerRoom(room: unknown): void {
  const version = installedVersion();
  if (version !== undefined && !version.startsWith(`${SUPPORTED}.`)) {
    throw unsupported(`@colyseus/core ${version}`);
  }
  checkRoom(room, "@colyseus/core", ["broadcastPatch", "defineInput", "_onMessage"]);
}
