// The ways that files reach the page: a drop, or the browser's own picker.

import { create } from "./dom.js";
import { showProblem } from "./messages.js";

/** A file, and where it lies in the folder that it came with. */
export interface Given {
  file: File;
  /** The path has forward slashes. A file that came by itself has its bare name. */
  path: string;
}

/** A folder with more files is a whole project or a home folder, and would take minutes to read. */
const MAX_FILES = 5000;

/** `target` is the element that the files were dropped on. */
type DropListener = (files: Given[], target: Element) => void;

/** Files and folders may be dropped anywhere. Only the latest listener that has not ended hears. */
export function onDrop(listener: DropListener, until?: AbortSignal): void {
  if (listeners.length === 0) watchDrops();
  listeners.push(listener);
  until?.addEventListener("abort", () => listeners.splice(listeners.indexOf(listener), 1));
}

const listeners: DropListener[] = [];

function watchDrops(): void {
  const mark = (isOver: boolean): boolean => document.body.classList.toggle("dropping", isOver);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget ?? mark(false));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    mark(false);
    droppedFiles(event.dataTransfer)
      .then(withinLimit)
      .then((files) => listeners.at(-1)?.(files, event.target as Element), showUnread);
  });
}

/** A button for the browser's picker, and the hidden input behind it. */
export function picker(
  label: string,
  listener: (files: Given[]) => void,
  { folder = false } = {},
): [HTMLButtonElement, HTMLInputElement] {
  const input = create("input", { type: "file", multiple: true, hidden: true });
  input.webkitdirectory = folder;
  input.addEventListener("change", () => {
    const files = Array.from(input.files ?? [], (file) => ({
      file,
      path: file.webkitRelativePath || file.name,
    }));
    // The input is cleared, or choosing the same file again would fire no change.
    input.value = "";
    const shown = files.filter(({ path }) => !path.split("/").slice(1).some(isHidden));
    if (files.length) Promise.resolve(shown).then(withinLimit).then(listener, showUnread);
  });
  return [create("button", { type: "button", onclick: () => input.click() }, label), input];
}

/** Files that tools and systems leave in a folder, which are skipped. */
const isHidden = (name: string): boolean => name.startsWith(".") || name === "node_modules";

const showUnread = (cause: unknown): void => showProblem("Opening the files failed", cause);

function withinLimit(files: Given[]): Given[] {
  if (files.length === 0) throw new Error("the folder is empty");
  if (files.length <= MAX_FILES) return files;
  throw new Error(`there are more than ${MAX_FILES}; choose a smaller folder`);
}

async function droppedFiles({ items }: DataTransfer): Promise<Given[]> {
  // The browser empties a drop's items at the first `await`, so they are all taken before it.
  const dropped = Array.from(items, (item) => [item.webkitGetAsEntry(), item.getAsFile()] as const);
  const files: Given[] = [];
  for (const [entry, file] of dropped) {
    if (entry?.isDirectory) await addFolder(entry as FileSystemDirectoryEntry, files);
    else if (file) files.push({ file, path: file.name });
  }
  return files;
}

async function addFolder(folder: FileSystemDirectoryEntry, files: Given[]): Promise<void> {
  const reader = folder.createReader();
  while (files.length <= MAX_FILES) {
    // `readEntries` gives a folder's entries one batch at a time.
    const entries = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (entries.length === 0) return;
    for (const entry of entries.filter(({ name }) => !isHidden(name))) {
      if (entry.isDirectory) await addFolder(entry as FileSystemDirectoryEntry, files);
      else files.push(await fileOf(entry as FileSystemFileEntry));
    }
  }
}

async function fileOf(entry: FileSystemFileEntry): Promise<Given> {
  return { file: await new Promise<File>(entry.file.bind(entry)), path: entry.fullPath.slice(1) };
}
