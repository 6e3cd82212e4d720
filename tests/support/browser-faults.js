// Simulated devices that behave as Chromium's software renderer does on a busy machine. Each scene
// plays on a `FrameRig` whose governor aims at `TARGET_FPS`, and returns its figures.

export const TARGET_FPS = 20;
const BUDGET_MS = 1000 / TARGET_FPS;

const softwareRenderer = { hz: 60, carryOver: true, gaussian: true, noise: 0.15, noiseOn: "work" };

/** Frame costs by the levels of triangles and pixel ratio, and the knob that buys nothing. */
const fillRate = { idle: 0, costMs: ([t, p]) => 8 + 2 * t + 240 * (0.25 + 0.75 * p) ** 2 };
const geometry = { idle: 1, costMs: ([t, p]) => 15 + 170 * t + 3 * p };

const twoKnobs =
  ({ idle, costMs }, { forgets, ...device }) =>
  (rig) => {
    const levels = [1, 1];
    const knob = (index) => ({
      range: [0, 1],
      write: (value) => {
        levels[index] = value;
        if (forgets) rig.forgetWork();
      },
    });
    rig.governor.addKnob("triangles", knob(0));
    rig.governor.addKnob("pixelRatio", { ...knob(1), step: 1 / 6, weight: 2 });
    Object.assign(rig.device, softwareRenderer, { costMs: () => costMs(levels), ...device });
    let [slowSurveyMs, idleLowMs] = [0, 0];
    while (rig.nowMs < 40_000) {
      const isSlowSurvey = rig.governor.reason === "survey" && costMs(levels) > 2 * BUDGET_MS;
      const intervalMs = rig.frame();
      if (isSlowSurvey) slowSurveyMs += intervalMs;
      if (levels[idle] < 0.5) idleLowMs += intervalMs;
    }
    return { "slow survey seconds": slowSurveyMs / 1000, "idle knob seconds": idleLowMs / 1000 };
  };

const oneQuality = (device) => (rig) => {
  Object.assign(rig.device, softwareRenderer, device);
  const { least } = rig.play(10);
  const isFarTooSlow = () => [device.costMs(rig.governor.quality) > 2 * BUDGET_MS];
  const { quality, watched } = rig.play(40, isFarTooSlow);
  const best = rig.best(BUDGET_MS);
  return {
    "% of best": (100 * quality) / best,
    "% of best, first dip": (100 * least) / best,
    "far too late %": 100 * watched[0],
  };
};

const lagging = { workKnown: true, workLag: 6 };

export const browserFaults = {
  "late at the floor": oneQuality({ costMs: (q) => 38 + 150 * q, noise: 0.25, dropShare: 0.1 }),
  "queue jitter": oneQuality({ costMs: (q) => 25 + 40 * q, noise: 0.08, holdShare: 0.15 }),
  "lagging work": oneQuality({ costMs: (q) => 15 + 130 * q, noise: 0.08, ...lagging }),
  "fill rate": twoKnobs(fillRate, { workKnown: true }),
  "fill rate, noisy, no clock": twoKnobs(fillRate, {
    workKnown: false,
    noise: 0.3,
    dropShare: 0.1,
    holdShare: 0.1,
  }),
  "geometry, lagging work": twoKnobs(geometry, lagging),
  "geometry, lagging work dropped": twoKnobs(geometry, { ...lagging, forgets: true }),
};
