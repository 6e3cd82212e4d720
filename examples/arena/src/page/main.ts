// The player's side of the game, and its quiet link.

import { init } from "hexnap";
import { QuietSocket } from "hexnap/ws";

import { stride } from "../shared/level.js";
import * as rules from "../shared/rules.js";
import type { Action, News, Score, State, View } from "../shared/rules.js";
import { listen } from "./controls.js";
import { element } from "./dom.js";
import { announce, showMap, showScores } from "./hud.js";
import { withHexnap, withoutHexnap } from "./models.js";
import { Panel } from "./panel.js";
import { Stage } from "./stage.js";

await init();
const [stage, panel] = [new Stage(), new Panel()];
const toggle = element<HTMLInputElement>("#switch");
const nameField = element<HTMLInputElement>("#name");
const me = { id: 0, x: 0, y: 0 };
const view: View = { imps: [], crowns: [] };
let scores: Score[] = [];
let hasStarted = false;

const link = new QuietSocket<State, News>(location.origin.replace("http", "ws"));

/** An urgent action ends a quiet window, so that the server hears of it at once. */
function act(action: Action): void {
  link.send(action, { urgent: true });
}

link.on("open", ({ id }) => (me.id = id));
// The server places the player at the start, and again if it refuses a move.
link.on("move", ({ x, y }) => {
  Object.assign(me, { x, y });
  if (!hasStarted) start();
});
link.on("packet", (direction, bytes) => panel.countPacket(direction === "sent", bytes));
link.on("close", (reason) => announce(`Disconnected (${reason}). Reload to play again.`, true));
link.on("state", (imps) => (view.imps = imps));
link.on("message", (news) => {
  if (news.type === "crowns") {
    view.crowns = [...view.crowns.filter(([id]) => !news.removed.includes(id)), ...news.added];
  } else if (news.type === "scores") {
    showScores((scores = news.scores), me.id);
  } else {
    if (news.id !== me.id) stage.shockwave(news.at);
    if (news.robbed.includes(me.id)) announce(`${nameOf(news.id)} stole a crown from you`);
    if (news.id === me.id && news.robbed.length > 0) announce("You stole a crown");
  }
});

let stompedMs = -Infinity;
const wantedWay = listen(() => {
  if (!hasStarted || performance.now() - stompedMs < rules.STOMP_COOLDOWN_MS) return;
  stompedMs = performance.now();
  stage.shockwave(me);
  act({ type: "stomp" });
});

/** The player moves here and now, whether or not the link is quiet. */
function tick(): void {
  const way = wantedWay();
  if (way.x !== 0 || way.y !== 0) {
    Object.assign(me, stride(me, way, rules.RUN_SPEED));
    link.input(way); // held through a window, then replayed by the server
  }
  link.tick({ x: me.x, y: me.y });

  const crown = view.crowns.find(([, x, y]) => rules.distance(me, { x, y }) < rules.GRAB_RADIUS);
  if (!crown) return;
  view.crowns = view.crowns.filter((other) => other !== crown);
  act({ type: "grab", id: crown[0] });
}

function nameOf(id: number): string {
  return scores.find((score) => score.id === id)?.name ?? "";
}

function draw(beforeRender?: () => void): void {
  stage.pose([me.id, me.x, me.y], view, nameOf);
  beforeRender?.();
  stage.renderer.render(stage.scene, stage.camera);
  panel.countFrame(stage.renderer.info.render.triangles);
}

let stopDrawing: (() => void) | undefined;
async function applySwitch(): Promise<void> {
  toggle.disabled = true;
  act({ type: "hexnap", isOn: toggle.checked });
  stopDrawing?.();
  stopDrawing = undefined;
  panel.start(toggle.checked);
  try {
    stopDrawing = await (toggle.checked ? withHexnap : withoutHexnap)({
      stage,
      panel,
      link,
      me,
      draw,
    });
  } catch (error) {
    announce(`The models did not load: ${(error as Error).message}`);
  }
  toggle.disabled = false;
}

function start(): void {
  hasStarted = true;
  // A timer, since a hidden tab gets no animation frames.
  setInterval(tick, rules.TICK_MS);
  setInterval(() => {
    panel.show(link.isConnected ? (link.isQuiet ? "quiet" : "awake") : "down");
    showMap(me, view);
  }, 100);
  nameField.onchange = () => act({ type: "name", name: nameField.value });
  toggle.onchange = applySwitch;
  void applySwitch();
}
