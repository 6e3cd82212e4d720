import { find } from "./dom.js";
import { clearProblems, showProblem, showStatus } from "./messages.js";

/** A loader that throws must leave its panel as it was. */
export type Loader = (file: File, onProgress: (share: number) => void) => Promise<void>;
/** What opens each file ending. */
type Loaders = Map<string, Loader>;

/** Opens files that are dropped anywhere on the page or chosen with the button. */
export function acceptFiles(loaders: Loaders): void {
  // One at a time, so that the file given last is the one left showing.
  let queue = Promise.resolve();
  const enqueue = (files: FileList | null | undefined): void => {
    if (!files?.length) return;
    clearProblems();
    for (const file of Array.from(files)) queue = queue.then(() => open(file, loaders));
  };

  const input = find("#file", HTMLInputElement);
  find("#open", HTMLButtonElement).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    enqueue(input.files);
    // Otherwise choosing the same file again is no change.
    input.value = "";
  });

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) document.body.classList.remove("dropping");
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    enqueue(event.dataTransfer?.files);
  });
}

async function open(file: File, loaders: Loaders): Promise<void> {
  showStatus(`Loading ${file.name}…`);
  try {
    const load = loaders.get(/\.[^.]*$/.exec(file.name.toLowerCase())?.[0] ?? "");
    if (!load)
      throw new Error(
        `the demo opens ${new Intl.ListFormat("en-GB").format(loaders.keys())} files`,
      );
    await load(file, (share) =>
      showStatus(`Loading ${file.name}… ${10 * Math.floor(10 * share)}%`),
    );
  } catch (cause) {
    showProblem(`Could not load ${file.name}`, cause);
  } finally {
    showStatus("");
  }
}
