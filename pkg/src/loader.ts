import { checkOptions } from "./check.js";
import { HexnapError } from "./errors.js";

export interface InitOptions {
  /** The wasm itself, or where to find it. By default, the file beside the package's code. */
  wasm?: WebAssembly.Module | BufferSource | URL | string;
}

type Source = NonNullable<InitOptions["wasm"]>;
type Instantiate = (options: { module_or_path: Source }) => Promise<unknown>;

/** Loads one entry point's wasm once. A failed load may be tried again. */
export class Loader {
  readonly #entry: string;
  readonly #instantiate: Instantiate;
  readonly #defaultUrl: () => URL;
  #loading: Promise<void> | undefined;
  #ready = false;

  constructor(entry: string, instantiate: Instantiate, defaultUrl: () => URL) {
    this.#entry = entry;
    this.#instantiate = instantiate;
    this.#defaultUrl = defaultUrl;
  }

  async load(options: InitOptions = {}): Promise<void> {
    checkOptions("init", options, { wasm: "any?" });
    this.#loading ??= this.#start(options.wasm).catch((cause: unknown) => {
      this.#loading = undefined;
      const message = `could not load the wasm of "${this.#entry}": ${String(cause)}`;
      throw new HexnapError("load-failed", message, { cause });
    });
    await this.#loading;
  }

  /** Call before anything that enters the wasm without an object that it made. */
  assertReady(): void {
    if (this.#ready) return;
    throw new HexnapError("not-initialised", `call "await init()" from "${this.#entry}" first`);
  }

  async #start(source: Source | undefined): Promise<void> {
    await this.#instantiate({ module_or_path: await readIfLocal(source ?? this.#defaultUrl()) });
    this.#ready = true;
  }
}

/** Node's `fetch` cannot read files. `getBuiltinModule` keeps `node:fs` out of bundlers' sight. */
async function readIfLocal(source: Source): Promise<Source> {
  if (typeof source !== "string" && !(source instanceof URL)) return source;
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  const place = String(source);
  if (!files || /^(https?|data|blob):/.test(place)) return source;
  return files.readFile(place.startsWith("file:") ? new URL(place) : place);
}
