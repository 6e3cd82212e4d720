import { invalid } from "../../runtime/check.js";
import type { Policy } from "../../index.js";
import {
  anyText,
  commaList,
  notNegative,
  numberWhere,
  oneOf,
  option,
  type Parser,
  positive,
  repeatable,
  toggle,
  type Values,
  whole,
} from "../flags.js";
import { OUTPUT_FLAGS } from "../report/publish.js";
import { AXIS, LEVEL_FLAGS } from "../world/usage.js";

export const POLICIES: Policy[] = ["guaranteed", "balanced", "paper-fps", "paper-mmorpg"];
export const RADIOS = ["paper-card", "wifi", "lte", "5g"] as const;

const latency: Parser<number> = (text, flag) =>
  text === "never" ? Infinity : numberWhere('0 or more, or "never"', (ms) => ms >= 0)(text, flag);

const share: Parser<number> = (text, flag) => {
  const wanted = "a share from 0 to 1, or a percentage such as 1%";
  const most = text.endsWith("%") ? 100 : 1;
  const parse = numberWhere(wanted, (value) => value >= 0 && value <= most);
  return parse(text.replace(/%$/, ""), flag) / most;
};

const heights: Parser<[number, number]> = (text, flag) => {
  const wanted = "one height, or the least and the most, as in -16,26";
  const [least, most = least, ...extra] = commaList(numberWhere(wanted, () => true))(text, flag);
  if (extra.length > 0 || least > most) throw invalid(`${flag} must be ${wanted}, got "${text}"`);
  return [least, most];
};

/** A file's name may hold a comma, so only lists of built-in names are split. */
const radios: Parser<string[]> = (text, flag) => {
  if (/[./\\]/.test(text)) return [text];
  const names = text.split(",");
  if (names.every((name) => RADIOS.some((known) => known === name))) return names;
  throw invalid(`${flag} must be one of ${RADIOS.join(", ")} or a .json file, got "${text}"`);
};

export const USAGE = {
  synopsis: "hexnap simulate [MAP] [options]",
  about:
    "Plays one match under every sleep policy, beside always-on and the oracle, and says what " +
    "each would save. MAP is a 3D level, a Tiled or LDtk map, a black-and-white PNG, a Moving AI " +
    ".map, an engine's .areas.json or a baked world; without one, a dungeon is generated. " +
    "Defaults are in brackets.",
  flags: {
    map: option("FILE", anyText, "The same as MAP"),
    walls: repeatable(
      "LAYER",
      (name) => [name],
      'A layer or group that blocks movement, or "none"; repeatable [worked out]',
    ),
    opaque: repeatable(
      "LAYER",
      (name) => [name],
      'A layer that hides, "all" that blocks, or "none"; repeatable [what is called a wall]',
    ),
    level: repeatable(
      "NAME",
      (name) => [name],
      "An LDtk level or world; repeatable [the first world]",
    ),
    units: option(
      "UNIT",
      oneOf(["tiles", "pixels"] as const),
      "tiles or pixels [tiles, or what the trace fits]",
    ),
    invert: toggle("Swap walls and floor"),
    "cells-per-tile": option("N", whole(1, 32), "Along a map's tile [as its shapes need, up to 8]"),
    ...LEVEL_FLAGS,
    trace: option("FILE", anyText, "A recorded match to play instead of bots: CSV, or gzipped CSV"),
    "trace-up": option("AXIS", AXIS, "On a 3D level, the trace's own up axis [worked out]"),
    players: option("N", commaList(whole(1, 4096)), "Bots [8]; with --paper a list [2,4,8,16,32]"),
    movement: option(
      "KIND",
      oneOf(["walkers", "erratic"] as const),
      "walkers or erratic [walkers]",
    ),
    seconds: option("S", positive, "How long the bots play [120]"),
    seed: option("N", whole(0, 2 ** 32 - 1), "Picks the bots' moves and the generated map [1]"),
    speed: option(
      "UNITS",
      positive,
      "Top speed, a second [6, a run in a level's units, or the trace's fastest step]",
    ),
    vision: option("UNITS", positive, "Vision radius [30 on a grid, or else unlimited]"),
    "tile-radius": option("UNITS", positive, "Of a grid's hex tiles [1]"),
    "eye-height": option(
      "LOW,HIGH",
      heights,
      "Of the eye above a recorded position or a bot's floor [-16,26 on areas; on a level, one height, worked out]",
    ),
    "solid-walls": toggle(
      "On areas or a level: nobody passes through a wall, except by a marked jump",
    ),
    tick: option("MS", positive, "Time between updates [50, or the trace's]"),
    "min-sleep": option("MS", notNegative, "Shortest quiet window [100]"),
    "max-sleep": option("MS", notNegative, "Longest quiet window [1000]"),
    "wake-latency": option("MS", latency, 'Time to wake a quiet client, or "never" [100]'),
    "round-trip": option("MS", notNegative, "Network round trip [100]"),
    "miss-budget": option("SHARE", share, "What balanced may miss, as 0.01 or 1% [1%]"),
    "max-delay": option("MS", notNegative, "Longest that balanced may be late [300]"),
    policies: repeatable("LIST", commaList(oneOf(POLICIES)), `${POLICIES.join(", ")} [all]`),
    radio: repeatable(
      "MODEL",
      radios,
      `${RADIOS.join(", ")} or a .json file; repeatable [all four]`,
    ),
    paper: toggle("Run the ARIVU paper's experiments instead"),
    ...OUTPUT_FLAGS,
  },
  examples: [
    "hexnap simulate",
    "hexnap simulate level.glb --trace match.csv.gz",
    "hexnap simulate level.map --players 16 --wake-latency never --html report.html",
    "hexnap simulate town.tmx --walls Buildings --walls Trees",
    "hexnap simulate arena.areas.json --trace match.csv.gz --speed 400 --json",
    "hexnap simulate --paper --html paper.html",
  ],
};

export type Options = Values<typeof USAGE.flags>;
