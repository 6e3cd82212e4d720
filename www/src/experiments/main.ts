import { reportHeight } from "../shared/embed.js";
import { isEmbedded, mountSite } from "../shared/site.js";
import { mountExperiment } from "./section.js";

mountSite();
reportHeight();
if (isEmbedded) {
  // The playground would replace the experiment in its frame, with no way back.
  for (const link of document.querySelectorAll<HTMLAnchorElement>("section a")) {
    link.target = "_blank";
  }
}
mountExperiment("arivu", "Playing ARIVU's matches");
mountExperiment("streaming", "Playing the streaming missions");
mountExperiment("ajme", "Running ajME's controllers");
