// One experiment on the page: its form starts a run, and the run fills its figures.

import { create, find, setData } from "../shared/dom.js";
import { embedControl } from "../shared/embed.js";
import { runJob } from "../shared/jobs.js";
import { clearProblems, showProblem } from "../shared/messages.js";
import { saveCsv } from "../shared/save.js";
import { askWorker } from "../shared/worker.js";
import { choicesFromAddress, choicesToAddress, frameAddress } from "./address.js";
import type { Request } from "./experiment.worker.js";
import { PlotFigure } from "./figure.js";
import type { Choices, Findings } from "./findings.js";

/** `label` names the work in the progress bar. */
export function mountExperiment(id: string, label: string): void {
  const section = find(`#${id}`, HTMLElement);
  const form = find(`#${id} form`, HTMLFormElement);
  const start = create("button", { type: "submit" }, "Run");
  const save = create("button", { type: "button", disabled: true }, "Save CSV");
  const outcome = create("div", { className: "outcome", role: "status" });
  const plots = create("div", { className: "plots" }, outcome);
  const figures: PlotFigure[] = [];
  const defaults = choicesIn(form);
  let accepted = defaults;
  let running: AbortController | undefined;

  function setState(state: "running" | "done" | "stopped", ...points: string[]): void {
    setData(section, { state });
    outcome.replaceChildren(...points.map((point) => create("p", {}, point)));
  }

  function show({ summary, caption, charts, rows }: Findings): void {
    charts.forEach((chart, at) => {
      if (!figures[at]) plots.append((figures[at] = new PlotFigure()).element);
      figures[at].show(chart, caption, id);
    });
    save.disabled = false;
    save.onclick = () => saveCsv(`hexnap-${id}`, rows);
    setState("done", ...summary);
  }

  /** Cancels the run before it. */
  async function run(): Promise<void> {
    running?.abort();
    const own = (running = new AbortController());
    const choices = (accepted = choicesIn(form));
    choicesToAddress(choices, defaults);
    // The old words and plots stay, dimmed, so that the page does not jump.
    if (figures.length > 0 && section.dataset.state !== "stopped") {
      setData(section, { state: "running" });
    } else setState("running", "Running…");
    const isDone = await runJob(label, async (job) => {
      job.signal.addEventListener("abort", () => own.abort());
      const worker = new Worker(new URL("./experiment.worker.ts", import.meta.url), {
        type: "module",
      });
      show(
        await askWorker<Request, Findings>(worker, { id, choices }, { ...job, signal: own.signal }),
      );
    });
    if (isDone || running !== own) return;
    const stale = figures.length > 0 ? " The plots and files are of the last run that ended." : "";
    setState("stopped", `Stopped. Press Run to try again.${stale}`);
  }

  function onChange({ target }: Event): void {
    clearProblems();
    if (!(target instanceof HTMLInputElement) || target.validity.valid) return void run();
    const { name, min, max } = target;
    target.value = accepted[name];
    showProblem(`The ${name} was not changed`, `it must be a whole number from ${min} to ${max}`);
  }

  function showSliders(): void {
    for (const output of form.querySelectorAll("output")) {
      output.value = find(`#${output.htmlFor.value}`, HTMLInputElement).value;
    }
  }

  form.append(create("div", { className: "actions" }, start, save));
  form.after(plots);
  form.addEventListener("input", showSliders);
  form.addEventListener("change", onChange);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void run();
  });
  choicesFromAddress(form);
  accepted = choicesIn(form);
  showSliders();
  section.append(embedFold(section, form));
  // A phone should not work on what nobody has scrolled to.
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    if (!running) void run();
  });
  observer.observe(section);
}

function embedFold(section: HTMLElement, form: HTMLFormElement): HTMLElement {
  const title = find(`#${section.id} h2`, HTMLElement).lastChild?.textContent?.trim() ?? "";
  return embedControl(
    "All the experiments",
    (isWhole) =>
      isWhole
        ? { address: frameAddress(), title: "hexnap experiments" }
        : { address: `${frameAddress(form)}#${section.id}`, title },
    document,
  );
}

const choicesIn = (form: HTMLFormElement): Choices =>
  Object.fromEntries(new FormData(form)) as Choices;
