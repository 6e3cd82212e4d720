// The buttons that open the viewer's own files, and the line that says what was made of them.

import { create, find } from "../../shared/dom.js";
import { type Given, onDrop, picker } from "../../shared/files.js";
import { isCancel } from "../../shared/jobs.js";
import { clearProblems, setNote, showProblem } from "../../shared/messages.js";
import { type Targets, changeWalls, openFiles, openModel } from "./open.js";
import "./files.css";

export function mountFiles(host: HTMLElement, targets: Targets): void {
  const note = create("p", { className: "note", role: "status" });
  const wallsButton = create(
    "button",
    { type: "button", hidden: true, onclick: () => enqueue(() => changeWalls(targets, show)) },
    "Change walls…",
  );
  let queue = Promise.resolve();

  /** Openings run one at a time, so that the files given last are left showing. */
  function enqueue(task: () => Promise<void>): void {
    clearProblems();
    queue = queue.then(task).catch((cause: unknown) => {
      if (!isCancel(cause)) showProblem("Opening the files failed", cause);
    });
  }

  function open(files: Given[]): void {
    enqueue(() => openFiles(files, targets, show));
  }

  function openInMeshPanel(files: Given[]): void {
    enqueue(() => openModel(files, targets, show));
  }

  function show(notes: string[]): void {
    setNote(note, notes.join(" "));
  }

  const [filesButton, filesInput] = picker("Open files…", open);
  filesButton.title =
    "A scenario, map, 3D level, recorded match, catalogue or mesh. Or drop it on the page";
  filesInput.id = "file";
  const folder = picker("Open a folder…", open, { folder: true });
  folder[0].className = "folder";
  const buttons = create("div", { className: "buttons" }, filesButton, ...folder, wallsButton);
  host.append(buttons, filesInput, note);
  onDrop((files, target) => (target.closest("#frames") ? openInMeshPanel : open)(files));
  const [modelButton, modelInput] = picker("Open a model…", openInMeshPanel);
  modelButton.title = "GLB, glTF, PLY, OBJ or STL. Or drop it on the mesh";
  modelInput.id = "model-file";
  targets.frames.then(
    () => find("#mesh-pause", HTMLElement).after(modelButton, modelInput),
    // The page has already shown why the mesh did not start.
    () => {},
  );
  targets.playground.then(
    (playground) => {
      const render = (): void => {
        // After any change to the scenario, the note on the opened files may no longer be true.
        show([]);
        wallsButton.hidden = !playground.scenario.mapFiles;
      };
      playground.onChange(render);
      render();
    },
    // The page has already shown why the map did not start.
    () => {},
  );
}
