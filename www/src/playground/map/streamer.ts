import type { SkipReason, StreamStatus, World } from "hexnap";
import type { Manifest } from "hexnap/loader";

import type { Place } from "../../shared/geometry.js";
import type { Scenario } from "../scenario/scenario.js";
import { Download } from "./download/index.js";
import { type MapObject, type ObjectList, objectListOf } from "./download/objects.js";
import { Streaming } from "./streaming.js";

/**
 * Streams the level's objects to one player: it plans them all, and fetches those that have models.
 */
export class ObjectStreamer {
  readonly objectList: ObjectList;
  readonly streaming: Streaming;
  readonly download: Download;

  constructor(scenario: Scenario, manifest: Manifest, onChange: () => void) {
    this.objectList = objectListOf(manifest, scenario.objects);
    this.streaming = new Streaming(this.objectList, scenario);
    this.download = new Download(this.objectList, scenario, onChange);
  }

  /** Plans one round, with the player at this place. */
  plan(place: Place, world: World): void {
    this.streaming.plan(place);
    this.download.plan(place, world);
  }

  status({ id, asset }: MapObject): StreamStatus {
    return (asset ? this.download : this.streaming.picked).status(id);
  }

  whySkipped({ id, asset }: MapObject): SkipReason | undefined {
    return (asset ? this.download : this.streaming.picked).whySkipped(id);
  }

  free(): void {
    this.download.free();
    this.streaming.free();
  }
}
