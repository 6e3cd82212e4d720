// The player's side of the game, and its quiet link.

import { QuietSocket } from "hexnap/ws";

import { doors } from "../shared/level.js";
import { inputFor, step } from "../shared/movement.js";
import { DOOR_REACH, GRAB_RADIUS, STOMP_COOLDOWN_MS, TICK_MS, distance } from "../shared/rules.js";
import type { Action, Entity, FIELDS, News, Place, Snapshot, Sound } from "../shared/rules.js";
import { listen } from "./controls.js";
import { element } from "./dom.js";
import { announce, showClock, showMap, showScores } from "./hud.js";
import { Models } from "./models.js";
import { Panel } from "./panel.js";
import { play } from "./sounds.js";
import { Stage, type View } from "./stage.js";

const TURN_PER_MS = 0.0026;
/** A page that was frozen makes up for no more than this. */
const CATCH_UP_MS = 250;

const [stage, panel] = [new Stage(), new Panel()];
const toggle = element<HTMLInputElement>("#switch");
const nameField = element<HTMLInputElement>("#name");

// The server knows a player by this secret. It outlives a reload, and each tab has its own.
const secret = String(history.state ?? crypto.getRandomValues(new Uint32Array(4)).join("-"));
history.replaceState(secret, "");
const url = `${location.origin.replace("http", "ws")}/?secret=${secret}`;
const link = new QuietSocket<Snapshot, News, typeof FIELDS>(url, { step });

let heading = 0;
let [tickedMs, turnedMs, stompedMs] = [0, 0, -Infinity];
let snapshot: Snapshot | undefined;

// The game starts when the server has placed the player.
const stopWaiting = link.on("move", (position) => {
  stopWaiting();
  start(position.heading!);
});
link.on("message", (news) => (typeof news === "string" ? announce(news) : hear(news)));
link.on("state", (state) => (snapshot = state));
link.on("packet", (direction, bytes) => panel.countPacket(direction === "sent", bytes));
link.on("close", (reason) => announce(`Disconnected (${reason}). Reload to play again.`, true));

const wanted = listen(() => {
  if (!link.position || performance.now() - stompedMs < STOMP_COOLDOWN_MS) return;
  stompedMs = performance.now();
  act({ type: "stomp" });
  hear({ type: "stomp", id: link.id!, at: link.position });
});

/** An urgent action ends a quiet window, so that the server hears of it at once. */
function act(action: Action): void {
  link.send(action, { urgent: true });
}

function hear(sound: Sound): void {
  if (link.position) play(sound, { ...link.position, heading });
  if (sound.type === "stomp") stage.stomp(sound.id, sound.at);
}

function all(kind: Entity["kind"], entities = link.replica.latest()): (Entity & { id: number })[] {
  return [...entities].flatMap(([id, entity]) => (entity.kind === kind ? { ...entity, id } : []));
}

function openDoors(): Set<string> {
  return new Set(all("door").flatMap(({ name, isOpen }) => (isOpen ? name : [])));
}

/** Only the server gives crowns and opens doors, so a step toward either cannot wait. */
function needsServer(me: Place): boolean {
  const near = doors.filter((door) => distance(me, door) < DOOR_REACH);
  return (
    near.some(({ name }) => !openDoors().has(name)) ||
    all("crown").some((crown) => distance(me, crown) < GRAB_RADIUS)
  );
}

/** Turns smoothly, and walks in whole ticks, whether or not the link is quiet. */
function advance(): void {
  const [nowMs, { turn, pace }] = [performance.now(), wanted()];
  heading += turn * TURN_PER_MS * Math.min(nowMs - turnedMs, CATCH_UP_MS);
  turnedMs = nowMs;
  tickedMs = Math.max(tickedMs, nowMs - CATCH_UP_MS);
  for (; tickedMs + TICK_MS <= nowMs; tickedMs += TICK_MS) {
    const data = inputFor(heading, pace);
    if (pace !== 0) link.input(data, { urgent: needsServer(step(link.position!, { data })) });
    link.tick({ heading });
  }
}

function view(): View {
  advance();
  const me = { ...link.positionAt(performance.now())!, heading };
  const inSight = all("imp", link.replica.at(performance.now()));
  // With the switch off, those who are out of sight come too.
  const others = (toggle.checked ? [] : (snapshot?.rows ?? []))
    .filter(([id]) => id !== link.id && !link.replica.latest().has(id))
    .map(([id, x, y, z, heading]) => ({ id, x, y, z, heading }));
  const names = new Map(all("score").map(({ impId, name }) => [impId, name]));
  const rivals = [...inSight, ...others].map((imp) => ({ ...imp, name: names.get(imp.id) ?? "" }));
  return { me, rivals, crowns: all("crown"), openDoors: openDoors() };
}

function start(firstHeading: number): void {
  heading = firstHeading;
  tickedMs = turnedMs = performance.now();
  // A hidden tab gets no frames, so a timer keeps the ticks going.
  setInterval(advance, TICK_MS / 2);
  setInterval(() => {
    panel.show(link.isConnected ? (link.isQuiet ? "quiet" : "awake") : "down");
    showScores(all("score"), link.id!);
    showClock(all("clock")[0]?.count ?? 0);
    showMap(view());
  }, 100);

  const models = new Models({ stage, panel, link, view });
  const applySwitch = (): void => {
    snapshot = undefined;
    act({ type: "hexnap", isOn: toggle.checked });
    models.show(toggle.checked);
  };
  toggle.onchange = applySwitch;
  nameField.onchange = () => act({ type: "name", name: nameField.value });
  applySwitch();
}
