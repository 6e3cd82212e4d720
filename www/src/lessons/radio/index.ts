import { type RadioName, radioFigures, shortestUsefulSleepMs } from "hexnap";

import { clamp } from "../../shared/geometry.js";
import { ARIVU, TICK_MS } from "../field.js";
import { duration, percent } from "../kit/prose.js";
import type { Lesson } from "../lesson.js";
import { type SleepKnob, drawPower, drawSaving, powerSize, savingSize, sleepAt } from "./plots.js";
import { LONGEST_SLEEP_MS, PING_MS, type Traffic, dozeStartMs, savings } from "./traffic.js";

const RADIOS: Record<RadioName, string> = {
  "paper-card": "Paper's card",
  wifi: "Phone Wi-Fi",
  lte: "LTE",
  "5g": "5G",
};
const PAPER_SLEEP: Traffic = { sleepMs: 100, pings: false };

function describe(radio: RadioName, { sleepMs, pings }: Traffic): string {
  const figures = radioFigures(radio);
  const { afterMs, powerMw } = figures.stages[0];
  const silenceMs = Math.min(sleepMs + TICK_MS, pings ? PING_MS : Infinity);
  const gap = `Packets are ${pings ? "at most " : ""}${duration(silenceMs)} apart`;
  const dozes = dozeStartMs(figures, silenceMs) !== undefined;
  const depth = `**dozes at ${percent(powerMw / figures.awakeMw)} power**`;
  if (afterMs === 0) {
    return dozes
      ? `${gap}. The card has no tail: told to, it ${depth} at once.`
      : `${gap}: too soon for the card to be switched off.`;
  }
  return dozes
    ? `${gap}. After its ${duration(afterMs)} tail, the radio ${depth}.`
    : `${gap}, and each restarts a ${duration(afterMs)} tail. **The radio never dozes.**`;
}

function answer(traffic: Traffic): string {
  const shortest = duration(shortestUsefulSleepMs("wifi", TICK_MS));
  const first = traffic.pings
    ? `**None, while the ping is on:** it always comes before the tail ends. Without it, ${shortest}.`
    : `**${shortest}.**`;
  const sharesAt = (at: Traffic): number[] =>
    (["wifi", "lte"] as const).map((radio) => savings(radio, at).byDozing);
  const inWords = ([wifi, lte]: number[]): string =>
    `${percent(wifi)} on Wi-Fi and ${percent(lte)} on LTE`;
  const now = sharesAt(traffic);
  const longest = sharesAt({ sleepMs: LONGEST_SLEEP_MS, pings: false });
  const second =
    now[1] < now[0]
      ? "LTE gains less, because its first doze is shallow."
      : `LTE's first doze is shallow, so it falls behind in a long silence: ` +
        `${duration(LONGEST_SLEEP_MS)} with no ping saves ${inWords(longest)}.`;
  return (
    `${first} At this ${duration(traffic.sleepMs)} sleep, dozing saves ${inWords(now)}. ${second} ` +
    "These are modelled shares of the radio's energy, not of the battery."
  );
}

export const lesson: Lesson<"phone" | "longer" | "ping"> = {
  title: "Why a 100 ms sleep is too short",
  idea:
    "The paper switched a Wi-Fi card off, so even 100 ms paid. A web page can only stay silent. " +
    "After every packet a phone's radio stays awake for a while, its **tail**, and dozes only " +
    "if the silence outlasts it. All energy here is **modelled**, not measured.",
  steps: {
    phone: "Switch from the paper's card to **Phone Wi-Fi**.",
    longer: "Drag the **knob** right, until the phone's Wi-Fi dozes.",
    ping: "Keep that sleep, and switch on the **ping**.",
  },
  question: "What is the shortest sleep that lets a phone's Wi-Fi doze? Does LTE gain as much?",
  takeaway:
    "A phone's radio dozes only when a silence outlasts its tail, and one ping can spoil that.",
  source: `The card stands in for that of ${ARIVU}. In the library: \`modelledEnergyMj\` and \`shortestUsefulSleepMs\`.`,

  mount(board) {
    const traffic = { ...PAPER_SLEEP };
    const power = board.figure({
      label: "The radio's modelled power over time, with a spike for each packet.",
      size: powerSize,
    });
    const curve = board.figure({
      label: "The modelled share of energy that dozing saves, for each length of sleep.",
      size: savingSize,
    });
    let knob: SleepKnob | undefined;
    power.handle({
      label: "Sleep",
      at: () => knob?.at ?? { x: 0, y: 0 },
      move: ({ x }) => knob && (traffic.sleepMs = sleepAt(knob, x)),
      nudge: ({ x }) =>
        (traffic.sleepMs = clamp(traffic.sleepMs + x * TICK_MS, 0, LONGEST_SLEEP_MS)),
    });
    board.legend([
      { text: "Packets", color: "ink", look: "line" },
      { text: "Energy used", color: "warn", look: "tint" },
      { text: "Saved by dozing", color: "accent", look: "stripes" },
    ]);
    const showSleep = board.readout("Sleep");
    const showDozing = board.readout("Saved by dozing");
    const showPackets = board.readout("Saved by fewer packets");
    const radio = board.choice({
      label: "Radio",
      options: RADIOS,
      value: "paper-card",
      wide: true,
    });
    board.toggle({
      label: `A ping every ${duration(PING_MS)}`,
      value: traffic.pings,
      wide: true,
      onChange: (isOn) => (traffic.pings = isOn),
    });

    board.onDraw(() => {
      knob = drawPower(power.begin(), radio.value, traffic);
      drawSaving(curve.begin(), radio.value, traffic);
      const { byDozing, byFewerPackets } = savings(radio.value, traffic);
      showSleep(duration(traffic.sleepMs));
      showDozing(percent(byDozing), "accent");
      showPackets(percent(byFewerPackets));
      board.say(describe(radio.value, traffic));
      if (radio.value !== "wifi") return;
      board.done("phone");
      if (byDozing > 0) board.done("longer");
      if (traffic.pings && traffic.sleepMs >= PING_MS) board.done("ping");
    });
    return { answer: () => answer(traffic) };
  },
};
