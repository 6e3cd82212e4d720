// Each sound is a short tone, as loud and as far to one side as its place makes it.

import { EARSHOT, type Pose, type Sound, distance } from "../shared/rules.js";

const TONES = {
  stomp: { wave: "triangle", fromHz: 180, toHz: 40, seconds: 0.35, volume: 0.8 },
  grab: { wave: "sine", fromHz: 880, toHz: 1760, seconds: 0.25, volume: 0.3 },
  door: { wave: "sawtooth", fromHz: 90, toHz: 60, seconds: 0.4, volume: 0.15 },
} as const;

// A browser allows sound only once the player has pressed something.
let audio: AudioContext | undefined;
for (const type of ["keydown", "pointerup"]) {
  addEventListener(type, () => void (audio ??= new AudioContext()).resume());
}

export function play({ type, at }: Sound, me: Pose): void {
  const nearness = 1 - distance(me, at) / EARSHOT[type];
  if (audio?.state !== "running" || nearness <= 0) return;
  const { wave, fromHz, toHz, seconds, volume } = TONES[type];
  const toRight = (at.z - me.z) * Math.cos(me.heading) - (at.x - me.x) * Math.sin(me.heading);

  const tone = new OscillatorNode(audio, { type: wave });
  const loudness = new GainNode(audio);
  const side = new StereoPannerNode(audio, { pan: toRight / Math.max(2, distance(me, at)) });
  const [start, end] = [audio.currentTime, audio.currentTime + seconds];
  tone.frequency.setValueAtTime(fromHz, start).exponentialRampToValueAtTime(toHz, end);
  loudness.gain.setValueAtTime(volume * nearness, start).linearRampToValueAtTime(0, end);
  tone.connect(loudness).connect(side).connect(audio.destination);
  tone.start();
  tone.stop(end);
}
